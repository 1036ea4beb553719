import { type Finding, isCertain } from '../../run/model/finding.js';
import type { LedgerEntry } from '../../run/model/ledger.js';
import type { DeliveryHistory } from '../delivery-histories.js';
import { findingReasonInWords } from '../../reasons.js';

export interface Conclusion {
  readonly verdict: Finding['verdict'];
  /** The runner's word in the journal, its ledger file, or an operator's finding. The screen is never proof. */
  readonly restsOn: 'runner' | 'ledger' | 'operator' | 'nothing';
  readonly because: string;
  readonly next: string;
}

export interface DeliveryContext {
  readonly ledger: readonly LedgerEntry[];
  /** Its session takes no input on its account. */
  readonly freezes: boolean;
}

export function wasEverUncertain({ outcome, interrupted, typedOver, finding }: DeliveryHistory): boolean {
  const raced = typedOver && finding?.verdict !== 'not_written';
  return outcome === null || outcome === 'fallback_delivery_uncertain' || interrupted || raced;
}

const WRITTEN = 'The runner handed over every byte. That does not show that the agent read them.';
const RACED = ' Someone also typed at the dialog before it closed, so which answer took effect is unknown.';
const SILENT = 'The runner has not said what became of it, and may still write it.';

/** What is known of a delivery, on which evidence, and what to do now. */
export function conclude(story: DeliveryHistory, { ledger, freezes }: DeliveryContext): Conclusion {
  const noted = ledger.find((entry) => entry.finding)?.finding;
  const finding = story.finding ?? noted;
  const restsOn = story.finding ? 'runner' : 'ledger';
  const because = finding
    ? explain(finding, story)
    : ledger.length > 0
      ? `${SILENT} Its ledger has the attempt, but no result.`
      : SILENT;
  if (finding && finding.verdict !== 'unknown') {
    return { verdict: finding.verdict, restsOn, because, next: nextStep(story, finding, freezes) };
  }
  if (!story.resolution)
    return { verdict: 'unknown', restsOn: 'nothing', because, next: nextStep(story, finding, freezes) };
  const { as, actor } = story.resolution;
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

function nextStep(story: DeliveryHistory, finding: Finding | undefined, freezes: boolean): string {
  if (story.resolution) return 'Nothing: it is resolved.';
  if (!story.finding) {
    return `Do not send it again. Get the runner and the supervisor running, as with \`belay up\`, and they will ${finding ? 'journal this' : 'find out'}.`;
  }
  if (isCertain(story.finding)) {
    if (story.finding.verdict === 'not_written') return 'If it is still wanted, it is safe to send again.';
    return story.typedOver ? 'Check what the agent did next. Do not send it again.' : 'Nothing. Do not send it again.';
  }
  const resolve = `belay resolve ${story.deliveryId} --as written|not-written`;
  if (story.finding.verdict === 'partial' && !freezes)
    return `The process that got part of it has ended, so nothing is left in its terminal to finish or clear. Check whether that part had any effect. Then record what you found with \`${resolve}\`.`;
  const look = freezes
    ? `Look at the terminal with \`belay attach ${story.agentId}\``
    : 'Compare the screens, and check the effect that it would have had';
  const unfreezes = freezes ? ', which unfreezes the session' : '';
  return `${look}. Then record what you found with \`${resolve}\`${unfreezes}.`;
}
