import { foldArchive } from '#archive/archive';
import { readLastWords } from '#archive/task-outputs';
import type { LastWords } from '#domain/run/plans/last-words';
import type { PlanView } from '#domain/projections/views/plan-view';
import { displayLine } from '#domain/redaction/display';
import { openArchive } from '../../client/archive/open-archive.js';
import { screenOf } from '../../client/archive/screen-of.js';
import { optional } from '../../client/best-effort.js';
import { gatewayAtUrl } from '../../client/servers.js';
import type { Settings } from '../../client/settings.js';
import { MARGIN } from '../../output/prompt-card.js';

const LINES = 15;
const LINE_CHARS = 400;

/**
 * How the screen of each failed task with no output ended, from its redacted recording. Empty where that cannot be read. Each line
 * is quoted, so that none can pass for a command to the CI system that reads the log.
 */
export async function lastLinesOfFailed(settings: Settings, { runId, tasks }: PlanView): Promise<string> {
  const failed = tasks.filter(({ status, hasOutput }) => status === 'failed' && !hasOutput);
  const archive = failed.length > 0 ? await openArchive(settings, runId).catch(optional('Reading the run')) : undefined;
  const run = archive && (await foldArchive(archive).catch(optional('Reading the run')));
  if (!archive || !run) return '';
  const sections = [];
  for (const { id } of failed) {
    const screen = (await screenOf(archive, run, id, Infinity).catch(optional('Reading a screen')))?.trimEnd() ?? '';
    const lines = screen
      .split('\n')
      .slice(-LINES)
      .map((line) => (MARGIN + displayLine(line, LINE_CHARS)).trimEnd());
    if (screen) sections.push([`The last lines of ${id}:`, ...lines].join('\n'));
  }
  return sections.join('\n\n');
}

export async function lastWordsOf(
  settings: Settings,
  { runId, outputs, tasks }: PlanView,
): Promise<readonly LastWords[]> {
  const taskIds = tasks.filter(({ hasOutput }) => hasOutput).map(({ id }) => id);
  if (settings.url === undefined) return readLastWords(outputs, taskIds);
  const asked = gatewayAtUrl(settings.url, settings).get('/api/runs/{run}/plan/last-words', { run: runId });
  return (await asked.catch(optional("Reading the tasks' last words"))) ?? [];
}
