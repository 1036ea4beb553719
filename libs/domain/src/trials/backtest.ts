import { configFoldersOf } from '../grants.js';
import { judge, type Judgement } from '../policy/judge.js';
import { judgeCall } from '../policy/judge-call.js';
import { judgeRemembered } from '../policy/judge-remembered.js';
import type { Policy } from '../policy/policy.js';
import { type RememberedRule, rulesOfProject } from '../policy/remembered-rule.js';
import type { BacktestCase } from '../policy/suggest-rules.js';
import { policyOfTask } from '../policy/task-policy.js';
import type { PastPrompt } from '../projections/past-prompts.js';
import { MARK } from '../redaction/spans.js';
import { shownJudgement } from './shown-judgement.js';

/** A past request, with the verdict that it got then and the judgement that it gets now. */
export interface Rejudged
  extends Judgement, Pick<PastPrompt, 'promptId' | 'asked' | 'agentId' | 'redacted' | 'personChose'> {
  readonly subject: string;
  readonly changed: boolean;
  readonly before: PastPrompt['verdict'];
}

type Place = Pick<PastPrompt, 'agentId' | 'cwd' | 'plan'>;

/** The policy of a past agent: `tighten` applies the config in each of its folders, and a task keeps its grants. */
export async function policyAt(
  { agentId, cwd, plan }: Place,
  given: Policy,
  tighten: (folder: string, policy: Policy) => Policy | Promise<Policy>,
): Promise<Policy> {
  let policy = given;
  for (const folder of plan ? configFoldersOf(plan, cwd) : [cwd]) policy = await tighten(folder, policy);
  return policyOfTask(policy, plan, agentId);
}

/** Undefined if the verdict is sure to stay as it was. `stored` holds the rules that are remembered today. */
export function judgeAgain(
  { prompt, policy, resolved }: BacktestCase & { prompt: PastPrompt },
  stored: readonly RememberedRule[],
): Rejudged | undefined {
  const { promptId, asked, agentId, question, shown: subject, redacted, verdict: before, personChose } = prompt;
  const asker = { ...resolved, agentId, sandboxed: prompt.sandboxed };
  const rules = { policy, remembered: [...prompt.runRules, ...rulesOfProject(stored, prompt.project)] };
  const judgement = judgeRemembered(judge, rules, question, asker);
  const changed = asked ? judgement.action !== before.action : judgeRemembered(judgeCall, rules, question, asker).holds;
  if (!changed && !redacted) return undefined;
  const after = shownJudgement(judgement, (text) => (redacted ? text.replaceAll('REDACTED', MARK) : text));
  return { promptId, asked, agentId, subject, changed, redacted, before, personChose, ...after };
}
