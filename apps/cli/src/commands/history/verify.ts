import { missingRuns } from '#archive/lost-journal';
import { expectedSealOf, readPublicKey } from '#archive/seal-key';
import { type Expectations, type Report, reportOfMissingRun, verifyRun } from '#archive/verify-run';
import { displayLine } from '#domain/redaction/display';
import { isTooNew } from '#domain/run/model/envelope';
import type { ChainEnd } from '#journal';
import { Failure } from '#platform/failure';
import { archivesOf, isFileName } from '../../client/archive/open-archive.js';
import { journalOf, openReader } from '../../client/journal.js';
import type { Settings } from '../../client/settings.js';
import { paint, printResult } from '../../output/print.js';
import { Progress } from '../../output/progress.js';
import { printSkipped } from '../../output/skipped-run.js';

interface VerifyFlags {
  readonly key?: string;
  readonly head?: ChainEnd;
}

/** Resolves to whether every run verified. */
export async function verify(settings: Settings, runOrFile: string | undefined, { key, head }: VerifyFlags) {
  if (head && runOrFile === undefined) throw new Failure('usage', '--head applies to one run. Name that run too.');
  const expected = { key: keyToExpect(settings, runOrFile, key), head };
  let ok = true;
  for await (const archive of archivesOf(settings, runOrFile)) {
    const progress = new Progress(`Verifying ${archive.runId}`, archive.size);
    try {
      const report = await verifyRun(archive, expected, progress.update).finally(() => progress.end());
      printResult(settings.json, report, inWords(report));
      ok &&= report.ok;
    } catch (error) {
      if (runOrFile !== undefined || !isTooNew(error)) throw error;
      printSkipped(archive.runId, error);
      ok = false;
    }
  }
  if (runOrFile !== undefined || settings.url !== undefined) return ok;
  const missing = await missingRuns(settings.data, await journalOf(settings), await openReader(settings));
  for (const report of missing.map(reportOfMissingRun)) printResult(settings.json, report, inWords(report));
  return ok && missing.length === 0;
}

/** The data folder's own runs must carry its seal. An export or another server's run may have come from anywhere. */
function keyToExpect(
  { data, url }: Settings,
  runOrFile: string | undefined,
  key: string | undefined,
): Expectations['key'] {
  if (key !== undefined)
    return { value: readPublicKey(key), required: runOrFile === undefined ? 'if_sealed' : 'always' };
  const own = expectedSealOf(data);
  const required = url !== undefined || (runOrFile !== undefined && isFileName(runOrFile)) ? 'never' : 'if_sealed';
  return own === undefined ? undefined : { value: own, required };
}

function inWords({ runId, ok, events, head, sealedBy, keyTrusted, recordings, problems, notes }: Report): string {
  const seal = sealedBy === null ? [] : [`  sealed by ${sealedBy}${keyTrusted ? ', a trusted key' : ''}`];
  const verdict = ok
    ? [
        `${runId}  ${sealedBy === null ? paint('yellow', 'ok, unsealed') : paint(notes.length > 0 ? 'yellow' : 'green', 'ok')}: ${events} events, ${recordings} recording${recordings === 1 ? '' : 's'}`,
        `  head ${head.seq}:${head.hash}`,
        ...seal,
      ]
    : [
        `${runId}  ${paint('red', 'FAILED')}`,
        ...problems.map(({ seq, code, message }) => `  event ${seq}: ${code}: ${displayLine(message, 400)}`),
      ];
  return [...verdict, ...notes.map((note) => `  ${displayLine(note, 400)}`)].join('\n');
}
