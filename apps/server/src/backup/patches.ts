import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { patchFile } from '#archive/local-files';
import type { DataFolder } from '#platform/data-folder';
import { type Entry, entriesIn } from './backup-file.js';

/** Those of the runs that have patches in this data folder. A runner on another machine keeps its own. */
export function runsWithPatches({ patchesFolder }: DataFolder, runIds: readonly string[]): Set<string> {
  return new Set(runIds.filter((runId) => existsSync(join(patchesFolder, runId))));
}

export async function* patchEntries(data: DataFolder, run: string): AsyncGenerator<Entry> {
  // The run may have been pruned meanwhile.
  for (const name of await readdir(join(data.patchesFolder, run)).catch(() => [])) {
    const patch = /^([\da-f]{64})\.json$/.exec(name)?.[1];
    if (patch) yield { run, patch, text: await readFile(patchFile(data, run, patch), 'utf8') };
  }
}

export async function restorePatches(file: string, data: DataFolder, runs: Pick<Set<string>, 'has'>): Promise<void> {
  for await (const entry of entriesIn(file)) {
    if (!('patch' in entry) || !runs.has(entry.run)) continue;
    const target = patchFile(data, entry.run, entry.patch);
    await mkdir(dirname(target), { recursive: true, mode: 0o700 });
    await writeFile(target, entry.text, { mode: 0o600, flush: true });
  }
}
