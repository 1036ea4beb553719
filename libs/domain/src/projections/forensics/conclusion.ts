import { type Finding, isCertain } from '../../run/model/finding.js';
import type { LedgerEntry } from '../../run/model/ledger.js';
import type { DeliveryHistory } from '../delivery-histories.js';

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

const REASONS: Record<Extract<Finding, { reason: string }>['reason'], string> = {
  fenced: 'The runner was asked about it before the order to write arrived, and has refused that order since.',
  old_epoch: 'The order came from a supervisor that had been replaced, and the runner refused it.',
  process_gone: 'The process had ended, and the runner wrote nothing.',
  prompt_gone: 'The prompt had left the screen, and the runner wrote nothing.',
  prompt_open: 'A prompt had opened, and the runner wrote nothing.',
  already_answered: 'The prompt had been answered, and the runner wrote nothing.',
  typed_over: 'Someone had typed at the prompt, and the runner wrote nothing.',
  paths_changed: 'A path no longer led where the policy had seen it lead, and the runner wrote nothing.',
  unsupported: 'The adapter has no keys for it, and the runner wrote nothing.',
  not_accepted: 'The agent was not ready for it, or its terminal took not one byte.',
  ledger_failed: 'The attempt could not be noted in the ledger, so the runner did not make it.',
  absent_from_ledger:
    'The runner that died notes each attempt first, and its ledger, whole and of the same boot, has none.',
  cut_short: 'The terminal took only some of it before the deadline passed or the process ended.',
  screen_changed:
    'The first keys went out. Then the process ended or its screen was not as expected, so the rest, with the Enter, was withheld.',
  attempt_without_result:
    'The runner noted the attempt and never its result, so it failed just before, during or just after the write.',
  other_ledger: 'The runner died, and the ledger that it wrote is no longer there.',
  other_boot: 'The ledger has no attempt, but it is not synced and the machine has restarted since.',
};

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
  return Object.hasOwn(REASONS, finding.reason)
    ? REASONS[finding.reason]
    : 'The reason given is not one that Belay knows.';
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
