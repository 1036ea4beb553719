import { Failure } from '#platform/failure';
import { journalOf, openReader } from '../../client/journal.js';
import { serverPart } from '../../client/server-part.js';
import type { Settings } from '../../client/settings.js';
import { printResult, printNotice } from '../../output/print.js';
import { printSkipped } from '../../output/skipped-run.js';

/** Resolves to whether no run was skipped. */
export async function prune(settings: Settings, flags: { olderThan: number; dryRun?: true }): Promise<boolean> {
  const { olderThan: olderThanMs, dryRun = false } = flags;
  const { data, json, url } = settings;
  if (url !== undefined) throw new Failure('usage', 'Prune on the server itself: this command takes no --url.');
  const { pruneRuns } = await serverPart('prune');
  const options = { data, journal: await journalOf(settings), olderThanMs, dryRun };
  let [count, ok] = [0, true];
  for await (const step of pruneRuns(await openReader(settings), options)) {
    if ('pruned' in step) {
      const { runId, lastEventAt, events } = step.pruned;
      printResult(json, { ...step.pruned, removed: !dryRun }, `${runId}  ${lastEventAt}  ${events} events`);
      count++;
    } else if ('skipped' in step) {
      printSkipped(step.skipped, step.error);
      ok = false;
    } else printNotice(`The worktree ${step.keptWorktree} is kept, since ${step.why}.`);
  }
  printNotice(`${dryRun ? 'Would remove' : 'Removed'} ${count} run${count === 1 ? '' : 's'}.`);
  return ok;
}
