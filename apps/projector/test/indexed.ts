import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { MemoryJournal } from '../../../libs/journal/test/memory-journal.js';
import { RunIndex } from '../src/search/run-index.js';

export const HOUR = 3_600_000;
export const NOW = Date.parse('2030-01-10T12:30:00Z');

/** Gives each test an empty journal, and a folder for its index. `open` is what another process would do. */
export function useIndex() {
  const stage = {};
  let opened;
  beforeEach(() => {
    const journal = new MemoryJournal();
    const folder = mkdtempSync(join(tmpdir(), 'belay-index-'));
    Object.assign(stage, { journal, folder, file: join(folder, 'index.sqlite'), reads: [], warnings: [], now: NOW });
    const read = journal.read.bind(journal);
    journal.read = (stream, from, limit) => (stage.reads.push([stream, from]), read(stream, from, limit));
    opened = [];
  });
  stage.open = (options) => {
    const log = { info() {}, warn: (message) => stage.warnings.push(message) };
    opened.push(
      new RunIndex(stage.journal, { file: stage.file, isRemote: false, ...options }, log, { now: () => stage.now }),
    );
    return opened.at(-1);
  };
  afterEach(() => {
    for (const index of opened) index.close();
    rmSync(stage.folder, { recursive: true });
  });
  return stage;
}
