import { type Case, type Evidence, investigate } from '#archive/investigation';
import { runOf } from '#domain/ids';
import { findingInWords, reasonInWords } from '#domain/reasons';
import { displayLine, displayText } from '#domain/redaction/display';
import { Refusal } from '#domain/refusals';
import type { LedgerEntry } from '#domain/run/model/ledger';
import type { Run } from '#domain/run/model/state';
import { archivesOf, isFileName } from '../../client/archive/open-archive.js';
import type { Settings } from '../../client/settings.js';
import { paint, printResult, printNotice } from '../../output/print.js';
import { quoted } from '../../output/prompt-card.js';
import { printSkipped } from '../../output/skipped-run.js';
import { timelineLine } from './replay.js';

const SCREEN_ROWS = 15;
const LINE_CHARS = 600;
const RESTS_ON = {
  runner: "the runner's report, in the journal",
  ledger: "the runner's ledger, which the journal does not confirm yet",
  operator: "an operator's finding",
  nothing: 'no proof either way',
};

/** `source` is a run, an exported file or a delivery. With none, every run is searched. Resolves to whether all could be read. */
export async function forensics(
  settings: Settings,
  source: string | undefined,
  named: string | undefined,
): Promise<boolean> {
  const isDelivery = source !== undefined && !isFileName(source) && source.includes('-');
  const deliveryId = (isDelivery ? source : named)?.trim().toLowerCase();
  const from = isDelivery ? runOf(deliveryId ?? '') : source;
  const unknown = new Refusal(
    'delivery_unknown',
    'There is no such delivery. `belay replay RUN --json` lists those of a run.',
  );
  if (isDelivery && from === undefined) throw unknown;

  let [found, ok] = [0, true];
  for await (const archive of archivesOf(settings, from)) {
    try {
      const { run, cases } = await investigate(archive, deliveryId);
      for (const one of cases) printResult(settings.json, one, `${found++ > 0 ? '\n' : ''}${inWords(one, run)}`);
    } catch (error) {
      if (from !== undefined) throw error;
      printSkipped(archive.runId, error);
      ok = false;
    }
  }
  if (found > 0) return ok;
  if (deliveryId !== undefined) throw unknown;
  printNotice(ok ? 'No delivery was ever uncertain.' : 'No delivery of the other runs was ever uncertain.');
  return ok;
}

/** An export may be forged, so every field is escaped before it reaches the terminal. */
const safe = (text: string) => displayLine(text, LINE_CHARS);
const heading = (text: string) => paint('dim', `${text}:`);

function entryInWords({ at, finding }: LedgerEntry): string {
  const when = Number.isNaN(at) ? 'no valid time' : new Date(at).toISOString();
  return `  ${when}  ${finding ? safe(findingInWords(finding)) : 'attempt'}`;
}

function inWords({ deliveryId, agentId, verdict, restsOn, because, next, evidence }: Case, run: Run): string {
  const { ledger, afterwards } = evidence;
  const entries = ledger.map(entryInWords);
  return [
    `${paint('bold', safe(deliveryId))} to ${safe(agentId)}: ${paint(verdict === 'unknown' || verdict === 'partial' ? 'yellow' : 'green', safe(verdict.replace('_', ' ').toUpperCase()))}`,
    `${heading('Rests on')} ${RESTS_ON[restsOn]}. ${safe(because)}`,
    `${heading('Decision')} ${decisionInWords(evidence)}`,
    ...(evidence.decision.subject === null ? [] : quoted(evidence.decision.subject)),
    `${heading("The runner's ledger")}${entries.length > 0 ? '' : ' no entry'}`,
    ...entries,
    ...screensInWords(evidence),
    `${heading('Afterwards')}${afterwards.length > 0 ? '' : ' nothing yet'}`,
    ...afterwards.map((entry) => timelineLine(entry, run)),
    `${paint('bold', 'Next:')} ${safe(next)}`,
  ].join('\n');
}

function decisionInWords({ decision: { decision, actor, rule, reason, seq, at } }: Evidence): string {
  const what = decision === null ? 'a line' : decision === 'ask' ? 'typed text or an option' : decision;
  const who = actor ?? (rule === null ? 'the policy' : `the policy (${rule})`);
  const why = actor === null && rule === null && reason ? `. ${reasonInWords(reason)}` : '';
  return displayText(`${what} by ${who}, event ${seq}, ${at}${why}`, 400);
}

function screensInWords({ screenBefore, screenAfter, noScreens }: Evidence): string[] {
  const none = `none, as ${noScreens ?? 'it was not recorded'}`;
  if (screenBefore === null) return [`${heading('Screens')} ${none}`];
  const rows = (screen: string) => quoted(displayText(screen.split('\n').slice(-SCREEN_ROWS).join('\n'), Infinity));
  const after =
    screenAfter === null || screenAfter === screenBefore
      ? [`${heading('Screen after')} ${screenAfter === null ? none : 'the same'}`]
      : [heading('Screen after'), ...rows(screenAfter)];
  return [heading('Screen before'), ...rows(screenBefore), ...after];
}
