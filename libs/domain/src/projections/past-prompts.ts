import type { PlanRecord } from '../run/model/plan.js';
import type { Choice, Question } from '../question.js';
import { mayBeCut } from '../redaction/display.js';
import { MARK } from '../redaction/spans.js';
import type { DataOf, RunEvent } from '../run/model/events.js';
import type { Verdict } from '../policy/verdict.js';
import type { Reason } from '../reasons.js';

/** Reasons that come from a session's history. The policy on its own would have done what it proposed. */
const SESSION_REASONS: readonly Reason[] = [
  'consecutive_auto_limit',
  'rate_limit_exceeded',
  'operator_attached',
  'repeat_after_delivery',
  'answer_not_taken',
  'typed_at_terminal',
];

export interface PastPrompt {
  readonly promptId: string;
  readonly agentId: string;
  readonly cwd: string;
  /** The plan that its agent was a task of. */
  readonly plan: PlanRecord | null;
  /** As the journal shows it. */
  readonly shown: string;
  readonly question: Question;
  /** The journal holds less than the agent asked, since the text was redacted, escaped or cut. */
  readonly redacted: boolean;
  readonly verdict: Pick<Verdict, 'action' | 'rule' | 'reason'>;
  readonly personChose: Choice | null;
}

/** The prompts of one run, each with what its policy and its people made of it. */
export function pastPrompts(events: Iterable<RunEvent>): PastPrompt[] {
  const folders = new Map<string, string>();
  const detected = new Map<string, DataOf<'PromptDetected'>>();
  const prompts = new Map<string, PastPrompt>();
  let plan: PlanRecord | null = null;
  for (const { type, data } of events) {
    if (type === 'RunStarted') plan = data.plan ?? null;
    if (type === 'RunStarted' || type === 'RunHosted') {
      for (const { agentId, cwd } of data.agents) folders.set(agentId, cwd);
    } else if (type === 'PromptDetected') {
      detected.set(data.promptId, data);
    } else if (type === 'PromptEvaluated') {
      const details = detected.get(data.promptId);
      detected.delete(data.promptId);
      if (details) prompts.set(data.promptId, { ...evaluated(details, data, folders.get(data.agentId) ?? '/'), plan });
    } else if (type === 'DecisionMade' && data.by === 'human' && data.decision !== 'ask') {
      const prompt = prompts.get(data.promptId);
      if (prompt) prompts.set(data.promptId, { ...prompt, personChose: data.decision });
    }
  }
  return [...prompts.values()];
}

function evaluated(
  details: DataOf<'PromptDetected'>,
  first: DataOf<'PromptEvaluated'>,
  cwd: string,
): Omit<PastPrompt, 'plan'> {
  const { promptId, agentId, kind, summary, subject, exact, risk, screenDisagrees, toolCall } = details;
  const texts = [subject ?? summary, ...Object.values(toolCall?.arguments ?? {})];
  const { rule, reason } = first;
  return {
    promptId,
    agentId,
    cwd,
    shown: subject ?? summary,
    // To a shell the mark would be a glob, where the secret was most likely a plain word.
    question: {
      kind,
      summary,
      subject: subject?.replaceAll(MARK, 'REDACTED') ?? null,
      exact,
      risk,
      screenDisagrees,
      toolCall,
      choices: first.decisions,
      takesText: first.takesText,
    },
    redacted: texts.some((text) => text.includes(MARK) || mayBeCut(text) || /\\u\{|\\r/.test(text)),
    verdict: { action: SESSION_REASONS.includes(reason) ? first.proposedAction : first.action, rule, reason },
    personChose: null,
  };
}
