import { type Actor, isOwner } from '../actor.js';
import type { PromptKind } from '../question.js';
import { hasRun } from '../run/model/action.js';
import type { Envelope } from '../run/model/envelope.js';
import { promptAbout, sessionOf, type Run } from '../run/model/state.js';
import type { Projection } from './projection.js';
import { type ActionVerdict, type ActionView, isListed } from './views/action-view.js';

const UNANSWERED = { by: null, rule: null, reason: null, atTerminal: false, words: null, exitCode: null };
const VERDICTS = {
  allowed: 'allowed',
  held: 'waiting',
  stopped: 'denied',
  unasked: 'unasked',
  observed: 'unasked',
} as const;
/** These ask for information, and not for leave to act. */
const NOT_ACTIONS: readonly PromptKind[] = ['question', 'credential'];

/** An action that has ended may still be corrected or explained, so this many are remembered after it. */
const RECENT_ACTIONS = 1024;

/** A run's actions. Each event gives the views that it changed. */
export class Actions implements Projection<ActionView[]> {
  private readonly views = new Map<string, ActionView>();
  /** The action of each recent denial, for the explanation that follows once its prompt has gone. */
  private readonly denied = new Map<string, string>();
  private seq = 0;

  /** Oldest first. */
  get all(): ActionView[] {
    return [...this.views.values()].filter((view) => isListed(view));
  }

  /** In the order of their last change, and with those that were withdrawn. */
  changedFrom(seq: number): ActionView[] {
    return [...this.views.values()]
      .filter(({ lastSeq }) => lastSeq >= seq)
      .sort((one, other) => one.lastSeq - other.lastSeq);
  }

  /** Forgets and returns old actions whose story is over, so that a long run takes bounded memory. */
  takeOld(): ActionView[] {
    if (this.views.size < 2 * RECENT_ACTIONS) return [];
    const old = [...this.views.values()]
      .slice(0, -RECENT_ACTIONS)
      .filter(
        ({ outcome, verdict, lastSeq }) =>
          outcome !== null && verdict !== 'waiting' && lastSeq <= this.seq - RECENT_ACTIONS,
      );
    for (const { actionId } of old) this.views.delete(actionId);
    return old;
  }

  handle(event: Envelope, before: Run | undefined, after: Run): ActionView[] {
    const { type, data } = event;
    this.seq = event.seq;
    switch (type) {
      case 'ActionReported': {
        const { actionId, tool, subagent, gate, proposedAction, rule, reason } = data;
        const verdict = VERDICTS[gate];
        const why = (gate === 'allowed' || (gate === 'observed' && proposedAction === 'deny')) && { rule, reason };
        const by = gate === 'allowed' ? 'policy' : null;
        return this.add({ ...begun(event, after), actionId, tool, subagent, verdict, by, outcome: null, ...why });
      }
      case 'ActionEnded':
        return this.change(data.actionId, (view) => ({
          ...(view.verdict === 'unknown' && { verdict: shownBy(data) }),
          outcome: data.outcome,
          exitCode: data.exitCode,
        }));
      case 'ProcessExited':
      case 'ProcessLost': {
        const open = before && sessionOf(before, data.agentId)?.actions;
        const isGone = sessionOf(after, data.agentId)?.actions.length === 0;
        return (isGone ? (open ?? []) : []).flatMap(({ id }) => this.change(id, () => ({ outcome: 'unknown' })));
      }
      case 'PromptDetected': {
        if (data.actionId || NOT_ACTIONS.includes(data.kind)) return [];
        // A dialog that is raised again is the same action.
        const earlier = this.change(data.notTakenOf, ({ tool }) => (tool === null ? { verdict: 'withdrawn' } : {}));
        return [...earlier, ...this.add({ ...begun(event, after), actionId: data.promptId, verdict: 'waiting' })];
      }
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
      case 'ApprovalGiven':
        return this.change(id, ({ approvedBy = [] }) => ({
          approvedBy: [...new Set([...approvedBy, data.actor.name])],
        }));
      case 'DecisionMade': {
        const { promptId, decision, actor, rule, reason } = data;
        if (reason === 'already_allowed') return [];
        if (decision === 'deny') this.noteDenial(promptId, id);
        const verdict = ({ allow: 'allowed', deny: 'denied', ask: 'unknown' } as const)[decision];
        return this.change(id, () => ({ verdict, ...answerer(actor), reason, ...(!actor && { rule }) }));
      }
      case 'DeliverySettled':
      case 'DeliveryReconciled':
        return data.finding?.verdict === 'not_written' ? this.change(id, () => ({ verdict: 'waiting', by: null })) : [];
      // The agent may report the call's end before its dialog is seen to close.
      case 'PromptAnsweredAtTerminal':
        return this.change(id, (view) => ({ verdict: shownBy(view), ...answerer(data.actor), atTerminal: true }));
      case 'PromptWithdrawn':
        return this.change(id, (view) => {
          if (view.verdict !== 'waiting') return {};
          if (held) return { verdict: 'denied' };
          return { verdict: view.tool === null && data.reason !== 'process_ended' ? 'withdrawn' : shownBy(view) };
        });
      default:
        return [];
    }
  }

  private noteDenial(promptId: string, actionId: string): void {
    const [oldest] = this.denied.set(promptId, actionId).keys();
    if (this.denied.size > RECENT_ACTIONS && oldest !== undefined) this.denied.delete(oldest);
  }

  private add(view: ActionView): ActionView[] {
    this.views.set(view.actionId, view);
    return [view];
  }

  private change(id: string | null | undefined, change: (view: ActionView) => Partial<ActionView>): ActionView[] {
    const view = this.views.get(id ?? '');
    if (!view) return [];
    const fields = change(view);
    const differs = Object.entries(fields).some(([name, value]) => view[name as keyof ActionView] !== value);
    return differs ? this.add({ ...view, ...fields, lastSeq: this.seq }) : [];
  }
}

function answerer(actor: Actor | undefined): Pick<ActionView, 'by' | 'unixUser'> {
  return {
    by: actor?.name ?? 'policy',
    unixUser: actor && isOwner(actor) ? (actor.unixUser?.name ?? undefined) : undefined,
  };
}

/** The answer that a call's end shows it to have had. */
function shownBy({ outcome }: Pick<ActionView, 'outcome'>): ActionVerdict {
  return outcome === 'not_run' ? 'denied' : outcome !== null && hasRun({ outcome }) ? 'allowed' : 'unknown';
}

function begun({ runId, seq, at, data }: Extract<Envelope, { type: 'ActionReported' | 'PromptDetected' }>, run: Run) {
  const { agentId, kind, summary, subject, toolCall } = data;
  const { cwd = '', project } = sessionOf(run, agentId)?.agent ?? {};
  const asked = { runId, seq, at, lastSeq: seq, agentId, kind, summary, subject, toolCall };
  return {
    ...asked,
    cwd,
    project: project?.root ?? null,
    tool: null,
    subagent: false,
    ...UNANSWERED,
    outcome: 'unknown' as const,
  };
}
