import { existsSync } from 'node:fs';
import { open, readFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { LedgerEntry } from '#domain/writes/ledger';
import { JournalDamaged, type JournalReader, type StreamHead } from '#journal';
import { type DataFolder, EXPIRED_SUFFIX } from '../data-folder.js';
import type { Archive } from './archive.js';

const PAGE_EVENTS = 1000;

/** A run in the journal, with the recordings and the ledger that the data folder has of it. */
export function storedRun(
  journal: JournalReader,
  { stream: runId, seq, closedAtSeq }: StreamHead,
  data: DataFolder,
): Archive {
  return {
    runId,
    size: seq,

    async *events() {
      let next = 1;
      for (let page; (page = await journal.read(runId, next, PAGE_EVENTS)).length > 0;) {
        next = (page.at(-1)?.seq ?? next) + 1;
        yield page;
      }
      if (next <= Math.max(seq, closedAtSeq ?? 1)) throw new JournalDamaged('journal_gap', runId, next);
    },

    async recording(name) {
      // The name comes from the journal, which is not trusted to stay inside the folder.
      const file = join(data.recordingsFolder, basename(runId), basename(name));
      if (existsSync(file)) return readFile(file);
      return existsSync(file + EXPIRED_SUFFIX) ? 'expired' : 'missing';
    },

    async *ledger(deliveryId) {
      const file = data.ledgerFile(basename(runId));
      if (!existsSync(file)) return;
      const mark = deliveryId === undefined ? '{"deliveryId":' : `{"deliveryId":"${deliveryId}"`;
      for await (const line of (await open(file)).readLines()) {
        const entry = line.startsWith(mark) ? wholeEntry(line) : undefined;
        if (entry) yield entry;
      }
    },
  };
}

function wholeEntry(line: string): LedgerEntry | undefined {
  try {
    return JSON.parse(line) as LedgerEntry;
  } catch {
    return undefined;
  }
}
