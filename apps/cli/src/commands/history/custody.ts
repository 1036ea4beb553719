import { custodyEntries, type CustodyEntry } from '#archive/custody';
import { displayLine } from '#domain/redaction/display';
import { Failure } from '#platform/failure';
import type { Settings } from '../../client/settings.js';
import { printNotice, printResult } from '../../output/print.js';

export function showCustody({ data, json, url }: Settings, run: string | undefined): Promise<void> {
  if (url !== undefined) throw new Failure('usage', 'Run this on the server itself: it takes no --url.');
  const entries = custodyEntries(data).filter(
    (entry) => run === undefined || ('runId' in entry && entry.runId.startsWith(run)),
  );
  for (const entry of entries) printResult(json, entry, displayLine(`${entry.at}  ${inWords(entry)}`, 1000));
  if (entries.length === 0 && !json) printNotice(`No such export, backup or pruning is recorded in ${data.path}.`);
  return Promise.resolve();
}

function inWords(entry: CustodyEntry): string {
  if (entry.action === 'pruned')
    return `${entry.by} pruned ${entry.runId}, at head ${entry.head.seq}:${entry.head.hash}`;
  const where = entry.to === 'http' ? 'over HTTP' : `to ${entry.to}`;
  return `${entry.by} ${entry.action === 'exported' ? `exported ${entry.runId}` : 'backed up the journal'} ${where}`;
}
