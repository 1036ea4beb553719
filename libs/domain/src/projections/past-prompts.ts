import type { PlanRecord } from '../run/model/plan.js';
import { CHOICES, type Choice, type Question, type ShownQuestion } from '../question.js';
import { mayBeCut } from '../redaction/display.js';
import { MARK } from '../redaction/spans.js';
import type { DataOf, RunEvent } from '../run/model/events.js';
import { promptOf, type Prompt, type Run, type Session, sessionOf } from '../run/model/state.js';
import type { Project, RememberedRule } from '../policy/remembered-rule.js';
import type { Verdict } from '../policy/verdict.js';
import type { Reason } from '../reasons.js';
import type { Projection } from './projection.js';

/** Reasons that come from a session's history or a hook, not from the policy, whose own verdict is then `proposedAction`. */
const SESSION_REASONS: readonly Reason[] = [
  'consecutive_auto_limit',
  'rate_limit_exceeded',
  'operator_attached',
  'repeat_after_delivery',
  'answer_not_taken',
  'typed_at_terminal',
  'already_allowed',
  'hook_veto',
];

export interface PastPrompt {
  readonly promptId: string;
  /** False for a tool call that went ahead with no prompt. `promptId` is then its action's id. */
  readonly asked: boolean;
  readonly agentId: string;
  readonly cwd: string;
  readonly sandboxed: boolean;
  /** The plan that its agent was a task of. */
  readonly plan: PlanRecord | null;
  readonly project: Project | undefined;
  /** The rules that were remembered for its run alone, when it was asked. */
  readonly runRules: readonly RememberedRule[];
  /** As the journal shows it. */
  readonly shown: string;
  readonly question: Question;
  /** The journal holds less than the agent asked, since the text was redacted, escaped or cut. */
  readonly redacted: boolean;
  readonly verdict: Pick<Verdict, 'action' | 'rule' | 'reason'>;
  readonly personChose: Choice | null;
}

/** The prompts and the unasked calls of one run, each with the policy's first verdict and the choice that a person made. */
export class PastPrompts implements Projection {
  private readonly byId = new Map<string, PastPrompt>();

  get all(): PastPrompt[] {
    return [...this.byId.values()];
  }

  handle({ type, data }: RunEvent, _before: Run | undefined, after: Run): void {
    if (type === 'ActionReported' && data.gate !== 'held') {
      const agent = sessionOf(after, data.agentId)?.agent;
      if (agent) this.byId.set(data.actionId, { ...unasked(data), ...placeOf(agent, after) });
    } else if (type === 'PromptDetected' && data.actionId && this.byId.get(data.actionId)?.asked === false) {
      this.byId.delete(data.actionId);
    } else if (type === 'PromptEvaluated' && !this.byId.has(data.promptId)) {
      const session = sessionOf(after, data.agentId);
      const [agent, prompt] = [session?.agent, promptOf(session, data.promptId)];
      if (agent && prompt) this.byId.set(prompt.id, { ...evaluated(prompt, data), ...placeOf(agent, after) });
    } else if (type === 'DecisionMade' && data.by === 'human' && data.decision !== 'ask') {
      const past = this.byId.get(data.promptId);
      if (past) this.byId.set(data.promptId, { ...past, personChose: data.decision });
    }
  }
}

type Judged = Omit<PastPrompt, 'cwd' | 'sandboxed' | 'plan' | 'project' | 'runRules'>;

function placeOf({ cwd, sandboxed = false, project }: Session['agent'], { plan, remembered }: Run) {
  return { cwd, sandboxed, plan, project, runRules: remembered.filter(({ scope }) => scope === 'run') };
}

function evaluated(prompt: Prompt, first: DataOf<'PromptEvaluated'>): Judged {
  const { kind, summary, subject, exact, risk, screenDisagrees, toolCall, menu } = prompt;
  const { promptId, agentId, rule, reason, decisions: choices, takesText } = first;
  const asked = { kind, summary, subject, exact, risk, screenDisagrees, toolCall, menu, choices, takesText };
  return {
    promptId,
    asked: true,
    agentId,
    ...asJournaled({ ...asked, ...(reason === 'plan_needs_person' && { approvesPlan: true }) }),
    verdict: { action: SESSION_REASONS.includes(reason) ? first.proposedAction : first.action, rule, reason },
    personChose: null,
  };
}

function unasked(call: DataOf<'ActionReported'>): Judged {
  const { actionId, agentId, kind, summary, subject, toolCall, gate, rule, reason } = call;
  const plain = { exact: true, risk: 'unknown', screenDisagrees: false, choices: CHOICES, takesText: false } as const;
  return {
    promptId: actionId,
    asked: false,
    agentId,
    ...asJournaled({ kind, summary, subject, toolCall, ...plain }),
    verdict: { action: gate === 'allowed' ? 'allow' : 'ask', rule, reason },
    personChose: null,
  };
}

function asJournaled(question: Question & ShownQuestion): Pick<PastPrompt, 'shown' | 'question' | 'redacted'> {
  const { summary, subject, toolCall } = question;
  const texts = [subject ?? summary, ...Object.values(toolCall?.arguments ?? {})];
  return {
    shown: subject ?? summary,
    // A shell would read the redaction mark as a glob, whereas the secret was most likely a plain word.
    question: { ...question, subject: subject?.replaceAll(MARK, 'REDACTED') ?? null },
    redacted: texts.some((text) => text.includes(MARK) || mayBeCut(text) || /\\u\{|\\r/.test(text)),
  };
}
