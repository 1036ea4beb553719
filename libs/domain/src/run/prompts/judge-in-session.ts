import type { Asker } from '../../policy/judge.js';
import { judgeRemembered } from '../../policy/judge-remembered.js';
import type { Match, Policy } from '../../policy/policy.js';
import { proposeRules } from '../../policy/propose-rules.js';
import { holdsIn, type RememberedRule } from '../../policy/remembered-rule.js';
import type { Verdict } from '../../policy/verdict.js';
import type { Question } from '../../question.js';
import type { ReportedQuestion } from '../model/facts.js';
import type { Run, Session } from '../model/state.js';

export function askerOf({ agent: { agentId, sandboxed } }: Session, { surroundings }: ReportedQuestion): Asker {
  return { ...surroundings, agentId, sandboxed };
}

export function rememberedFor({ remembered }: Run, { agent }: Session): RememberedRule[] {
  return remembered.filter((rule) => holdsIn(rule, agent.project));
}

/** What the session's policy and the rules that people had remembered make of a question. */
export function judgeInSession<Judged extends Verdict>(
  judgeBy: (policy: Policy, question: Question, asker: Asker) => Judged,
  run: Run,
  session: Session,
  reported: ReportedQuestion,
): Judged {
  const rules = { policy: session.policy, remembered: rememberedFor(run, session) };
  return judgeRemembered(judgeBy, rules, reported.question, askerOf(session, reported));
}

/** A rule spells its subject out and is stored, so there is none for a subject with anything redacted or escaped. */
export function proposalFor(session: Session, reported: ReportedQuestion): Match[] | undefined {
  const { question, shown } = reported;
  if (shown.subject !== question.subject || !question.choices.includes('allow')) return undefined;
  return proposeRules(session.policy, question, askerOf(session, reported));
}
