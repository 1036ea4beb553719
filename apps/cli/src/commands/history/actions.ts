import { foldArchive } from '#archive/archive';
import { Actions } from '#domain/projections/actions';
import { outcomeInWords } from '#domain/reasons';
import { displayLine } from '#domain/redaction/display';
import { openArchive } from '../../client/archive/open-archive.js';
import type { Settings } from '../../client/settings.js';
import { printList } from '../../output/table.js';

const SUBJECT_CHARS = 100;

export async function listActions(settings: Settings, runOrFile: string): Promise<void> {
  const actions = new Actions();
  await foldArchive(await openArchive(settings, runOrFile), [actions]);
  await printList(settings.json, actions.all, 'This run has no actions.', {
    SEQ: ({ seq }) => String(seq),
    AGENT: ({ agentId }) => agentId,
    VERDICT: ({ verdict }) => verdict,
    BY: ({ by, rule }) => (by === 'policy' && rule !== null ? `rule ${displayLine(rule, SUBJECT_CHARS)}` : (by ?? '')),
    RESULT: ({ outcome, exitCode }) => (outcome === null ? '' : outcomeInWords({ outcome, exitCode })),
    KIND: ({ kind }) => kind,
    SUBJECT: ({ subject, summary }) => displayLine(subject ?? summary, SUBJECT_CHARS),
  });
}
