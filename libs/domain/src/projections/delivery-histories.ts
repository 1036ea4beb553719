import type { Action } from '../policy/verdict.js';
import type { Envelope } from '../run/model/envelope.js';
import type { Resolution } from '../run/model/events.js';
import { promptOf, type Run, sessionOf } from '../run/model/state.js';
import { displayText } from '../redaction/display.js';
import type { Finding, Outcome } from '../run/model/finding.js';
import type { Reason } from '../reasons.js';
import type { Projection } from './projection.js';

const SUBJECT_CHARS = 2000;

/** All that the journal says of one delivery. */
export interface DeliveryHistory {
  readonly deliveryId: string;
  /** Null for a line, as are `decision` and `subject`. */
  readonly promptId: string | null;
  readonly agentId: string;
  readonly process: number;
  readonly seq: number;
  readonly at: string;
  readonly decision: Action | null;
  readonly subject: string | null;
  readonly by: 'policy' | 'human';
  readonly actor: string | null;
  readonly rule: string | null;
  readonly reason: Reason | null;
  /** Null while it is being written. */
  readonly outcome: Outcome | null;
  /** The runner's latest report, whether it came at once or later. */
  readonly finding: Finding | null;
  readonly resolution: { readonly as: Resolution; readonly actor: string; readonly at: string } | null;
  /** Its supervisor was replaced before it had an outcome. */
  readonly interrupted: boolean;
  /** Someone typed at its dialog before that closed. */
  readonly typedOver: boolean;
}

/** A run's deliveries. Those that fail `keeps` are dropped when their agent's next begins, which bounds the memory. */
export class DeliveryHistories implements Projection {
  private readonly histories = new Map<string, DeliveryHistory>();
  private readonly latestOf = new Map<string, string>();

  constructor(private readonly keeps: (history: DeliveryHistory) => boolean = () => true) {}

  get all(): DeliveryHistory[] {
    return [...this.histories.values()].filter(this.keeps);
  }

  handle(event: Envelope, _before: Run | undefined, run: Run): void {
    const { type, data, at } = event;
    switch (type) {
      case 'DecisionMade':
      case 'LineAccepted':
        return this.begin(event, run);
      case 'DeliverySettled':
        return this.change(data.deliveryId, { outcome: data.outcome, finding: data.finding });
      case 'DeliveryReconciled':
        return this.change(data.deliveryId, { finding: data.finding });
      case 'DeliveryResolved':
        return this.change(data.deliveryId, { resolution: { as: data.as, actor: data.actor.name, at } });
      case 'EpochTaken':
        for (const { delivery } of run.sessions) if (delivery) this.change(delivery.id, { interrupted: true });
        return;
      case 'PromptTypedOver': {
        const history = this.histories.get(this.latestOf.get(data.agentId) ?? '');
        if (history?.promptId === data.promptId) this.change(history.deliveryId, { typedOver: true });
        return;
      }
      default:
        return;
    }
  }

  private begin({ type, data, seq, at }: Extract<Envelope, { type: 'DecisionMade' | 'LineAccepted' }>, run: Run): void {
    const { deliveryId, promptId, agentId } = data;
    const previous = this.histories.get(this.latestOf.get(agentId) ?? '');
    if (previous && !this.keeps(previous)) this.histories.delete(previous.deliveryId);
    this.latestOf.set(agentId, deliveryId);

    const session = sessionOf(run, agentId);
    const [prompt, process] = [promptOf(session, promptId), session?.process ?? 0];
    const subject = prompt ? displayText(prompt.subject ?? prompt.summary, SUBJECT_CHARS) : null;
    const why =
      type === 'DecisionMade'
        ? { decision: data.decision, subject, by: data.by, rule: data.rule, reason: data.reason }
        : ({ decision: null, subject: null, by: 'human', rule: null, reason: null } as const);
    const open = { outcome: null, finding: null, resolution: null, interrupted: false, typedOver: false };
    this.histories.set(deliveryId, {
      deliveryId,
      promptId,
      agentId,
      process,
      seq,
      at,
      ...why,
      actor: data.actor?.name ?? null,
      ...open,
    });
  }

  private change(deliveryId: string, change: Partial<DeliveryHistory>): void {
    const history = this.histories.get(deliveryId);
    if (history) this.histories.set(deliveryId, { ...history, ...change });
  }
}
