import { type Finding, isCertain, isGivenUp } from '../../run/model/finding.js';
import type { LedgerEntry } from '../../run/model/ledger.js';
import { isAlive, promptOf, type Run, sessionOf } from '../../run/model/state.js';
import type { DeliveryHistory } from '../delivery-histories.js';
import { findingReasonInWords } from '../../reasons.js';

export interface Conclusion {
  readonly verdict: Finding['verdict'];
  /** The runner's report in the journal, its ledger file, or what an operator recorded. The screen is never proof. */
  readonly restsOn: 'runner' | 'ledger' | 'operator' | 'nothing';
  readonly because: string;
  readonly next: string;
}

export interface DeliveryContext {
  readonly ledger: readonly LedgerEntry[];
  /** The delivery's session is frozen because of it. */
  readonly freezes: boolean;
  /** What it was meant for and is no longer there, if anything. */
  readonly gone: 'process' | 'prompt' | null;
}

/** How a delivery's session stands in `run`, which is as of the journal's last event. */
export function standingOf(history: DeliveryHistory, run: Run): Omit<DeliveryContext, 'ledger'> {
  const session = sessionOf(run, history.agentId);
  if (!session || !isAlive(session) || session.process !== history.process) return { freezes: false, gone: 'process' };
  return {
    freezes: session.uncertainDeliveries.some(({ delivery }) => delivery.id === history.deliveryId),
    gone: history.promptId !== null && !promptOf(session, history.promptId) ? 'prompt' : null,
  };
}

export function wasEverUncertain({ outcome, interrupted, typedOver, finding }: DeliveryHistory): boolean {
  const raced = typedOver && finding?.verdict !== 'not_written';
  return outcome === null || outcome === 'fallback_delivery_uncertain' || interrupted || raced;
}

/** Whether the runner's finding leaves it open what arrived, and no operator has yet recorded what they found. */
export function awaitsResolution({ finding, resolution }: Pick<DeliveryHistory, 'finding' | 'resolution'>): boolean {
  return finding !== null && !isCertain(finding) && !resolution;
}

const WRITTEN = 'The runner handed over every byte. That does not show that the agent read them.';
const RACED = ' Someone also typed at the dialog before it closed, so which answer took effect is unknown.';
const NO_REPORT = 'The runner has not said what became of it, and may still write it.';
const NOTHING_TO_SEND = {
  process: 'Nothing. The process that it was meant for has ended, so it cannot be sent again.',
  prompt: 'Nothing. The prompt that it answered no longer waits, so it cannot be sent again.',
};

/** What is known of a delivery, on which evidence, and what to do now. */
export function conclude(history: DeliveryHistory, context: DeliveryContext): Conclusion {
  const { ledger } = context;
  const noted = ledger.find((entry) => entry.finding)?.finding;
  // A runner that was given up has reported nothing, so its ledger may know more than the journal.
  const reported = noted && isGivenUp(history.finding) ? null : history.finding;
  const finding = reported ?? noted;
  const restsOn = reported ? 'runner' : 'ledger';
  const because = finding
    ? explain(finding, history)
    : ledger.length > 0
      ? `${NO_REPORT} Its ledger has the attempt, but no result.`
      : NO_REPORT;
  if (finding && finding.verdict !== 'unknown') {
    return { verdict: finding.verdict, restsOn, because, next: nextStep(history, finding, context) };
  }
  if (!history.resolution)
    return { verdict: 'unknown', restsOn: 'nothing', because, next: nextStep(history, finding, context) };
  const { as, actor } = history.resolution;
  const found = `${actor} looked, and recorded it as ${as.replace('_', ' ')}. Belay has no proof of its own.`;
  return {
    verdict: as,
    restsOn: 'operator',
    because: finding ? `${because} ${found}` : found,
    next: 'Nothing: it is resolved.',
  };
}

function explain(finding: Finding, { typedOver }: DeliveryHistory): string {
  if (finding.verdict === 'written') return WRITTEN + (typedOver ? RACED : '');
  return findingReasonInWords(finding.reason);
}

function nextStep(history: DeliveryHistory, finding: Finding | undefined, { freezes, gone }: DeliveryContext): string {
  if (history.resolution) return 'Nothing: it is resolved.';
  if (!history.finding) {
    return `Do not send it again. Get the runner and the supervisor running, as with \`belay up\`, and they will ${finding ? 'journal this' : 'find out'}.`;
  }
  if (!awaitsResolution(history)) {
    if (history.finding.verdict === 'not_written')
      return gone ? NOTHING_TO_SEND[gone] : 'If it is still wanted, it is safe to send again.';
    return history.typedOver
      ? 'Check what the agent did next. Do not send it again.'
      : 'Nothing. Do not send it again.';
  }
  const resolve = `belay resolve ${history.deliveryId} --as written|not-written`;
  if (history.finding.verdict === 'partial' && !freezes)
    return `The process that got part of it has ended, so nothing is left in its terminal to finish or clear. Check whether that part had any effect. Then record what you found with \`${resolve}\`.`;
  const look = freezes
    ? `Look at the terminal with \`belay attach ${history.agentId}\``
    : 'Compare the screens, and check the effect that it would have had';
  const unfreezes = freezes ? ', which unfreezes the session' : '';
  return `${look}. Then record what you found with \`${resolve}\`${unfreezes}.`;
}
