import type { PromptKind, ShownQuestion } from '../question.js';
import type { Reason } from '../reasons.js';
import { hasRun, type ActionOutcome } from '../run/model/action.js';
import type { Envelope } from '../run/model/envelope.js';
import { promptAbout, sessionOf, type Run } from '../run/model/state.js';
import type { Projection } from './projection.js';

/**
 * `unasked`: no rule covered it, and the agent went ahead by its own settings. `waiting`: it waits for an answer now.
 * `unknown`: someone answered by keys or with text, and the agent has not shown what that answer was.
 */
export type ActionVerdict = 'allowed' | 'denied' | 'unasked' | 'waiting' | 'unknown';

/** The story of one thing that an agent did or tried, however many hooks and dialogs it passed. */
export interface ActionView extends ShownQuestion {
  readonly runId: string;
  /** Of the event that first reported it, as is `at`. */
  readonly seq: number;
  readonly at: string;
  readonly agentId: string;
  readonly actionId: string;
  readonly kind: PromptKind;
  /** The agent's own name for the tool. Null for a prompt that came with no tool call. */
  readonly tool: string | null;
  readonly subagent: boolean;
  readonly verdict: ActionVerdict;
  /** `policy`, or the name of the person who answered. Null if nobody did. */
  readonly by: string | null;
  readonly rule: string | null;
  readonly reason: Reason | null;
  /** The person answered in the agent's own dialog. */
  readonly atTerminal: boolean;
  /** Why the person denied it, in their words. */
  readonly words: string | null;
  /** Null while its end may still be reported. */
  readonly outcome: ActionOutcome | null;
  readonly exitCode: number | null;
}

const UNANSWERED = { by: null, rule: null, reason: null, atTerminal: false, words: null, exitCode: null };
/** These ask for information, and not for leave to act. */
const NOT_ACTIONS: readonly PromptKind[] = ['question', 'credential'];

/** A run's actions. Each event gives the views that it changed. Only the latest `keep` are remembered. */
export class Actions implements Projection<ActionView[]> {
  private readonly views = new Map<string, ActionView>();
  /** The action of each prompt that was denied, for the explanation that follows once the prompt has gone. */
  private readonly denied = new Map<string, string>();

  constructor(private readonly keep = Infinity) {}

  get all(): ActionView[] {
    return [...this.views.values()];
  }

  handle(event: Envelope, before: Run | undefined, after: Run): ActionView[] {
    const { type, data } = event;
    switch (type) {
      case 'ActionReported': {
        const { actionId, tool, subagent, gate, rule, reason } = data;
        const judged = gate === 'allowed' && { verdict: 'allowed' as const, by: 'policy', rule, reason };
        const verdict = gate === 'held' ? 'waiting' : gate === 'stopped' ? 'denied' : 'unasked';
        return this.add({ ...begun(event), actionId, tool, subagent, verdict, outcome: null, ...judged });
      }
      case 'ActionEnded':
        return this.change(data.actionId, (view) => ({
          ...(view.verdict === 'unknown' &&
            data.outcome !== 'unknown' && { verdict: hasRun(data) ? 'allowed' : 'denied' }),
          outcome: data.outcome,
          exitCode: data.exitCode,
        }));
      case 'ProcessExited':
      case 'ProcessLost': {
        const open = before && sessionOf(before, data.agentId)?.actions;
        const isGone = sessionOf(after, data.agentId)?.actions.length === 0;
        return (isGone ? (open ?? []) : []).flatMap(({ id }) => this.change(id, () => ({ outcome: 'unknown' })));
      }
      case 'PromptDetected':
        if (data.actionId || NOT_ACTIONS.includes(data.kind)) return [];
        // A dialog that is raised again is the same action.
        if (data.notTakenOf !== null) this.views.delete(data.notTakenOf);
        return this.add({ ...begun(event), actionId: data.promptId, verdict: 'waiting' });
      case 'DenialExplained':
        return this.change(this.denied.get(data.promptId), () => ({ words: data.words }));
      default: {
        const prompt = promptAbout(before, event);
        return prompt ? this.answered(event, prompt.actionId ?? prompt.id, prompt.held) : [];
      }
    }
  }

  private answered({ type, data }: Envelope, id: string, held: boolean): ActionView[] {
    switch (type) {
      case 'PromptEvaluated':
        return data.automatic
          ? []
          : this.change(id, () => ({ verdict: 'waiting', by: null, rule: data.rule, reason: data.reason }));
      case 'DecisionMade': {
        const { promptId, decision, actor, rule, reason } = data;
        if (reason === 'already_allowed') return [];
        if (decision === 'deny') keepLatest(this.denied.set(promptId, id), this.keep);
        const verdict = ({ allow: 'allowed', deny: 'denied', ask: 'unknown' } as const)[decision];
        return this.change(id, () => ({ verdict, by: actor?.name ?? 'policy', rule, reason }));
      }
      case 'DeliverySettled':
      case 'DeliveryReconciled':
        return data.finding?.verdict === 'not_written' ? this.change(id, () => ({ verdict: 'waiting', by: null })) : [];
      case 'PromptAnsweredAtTerminal':
        return this.change(id, (view) => ({
          // The agent may report the call's end before its dialog is seen to close.
          verdict:
            view.outcome === 'not_run'
              ? 'denied'
              : hasRun({ outcome: view.outcome ?? 'unknown' })
                ? 'allowed'
                : 'unknown',
          by: data.actor.name,
          atTerminal: true,
        }));
      case 'PromptWithdrawn': {
        const view = this.views.get(id);
        if (view?.verdict !== 'waiting') return [];
        const changed = this.change(id, () => ({ verdict: held ? 'denied' : 'unknown' }));
        // A dialog that merely went away may have been a repaint, and comes back as another prompt.
        if (view.tool === null && !held && data.reason !== 'process_ended') this.views.delete(id);
        return changed;
      }
      default:
        return [];
    }
  }

  private add(view: ActionView): ActionView[] {
    keepLatest(this.views.set(view.actionId, view), this.keep);
    return [view];
  }

  private change(id: string | undefined, change: (view: ActionView) => Partial<ActionView>): ActionView[] {
    const view = id === undefined ? undefined : this.views.get(id);
    return view ? this.add({ ...view, ...change(view) }) : [];
  }
}

function begun({ runId, seq, at, data }: Extract<Envelope, { type: 'ActionReported' | 'PromptDetected' }>) {
  const { agentId, kind, summary, subject, toolCall } = data;
  const asked = { runId, seq, at, agentId, kind, summary, subject, toolCall };
  return { ...asked, tool: null, subagent: false, ...UNANSWERED, outcome: 'unknown' as const };
}

function keepLatest(map: Map<string, unknown>, count: number): void {
  const [oldest] = map.keys();
  if (map.size > count && oldest !== undefined) map.delete(oldest);
}
