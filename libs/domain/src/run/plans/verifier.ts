import type { ValidPlan } from '../model/plan.js';
import type { PlanDraft } from './plan-draft.js';
import { roleOf } from './roles.js';
import { freeId, type TaskInput } from './validate-task.js';

const PROMPT =
  'Try to refute each claim in the reports below. Read again every file and line that they cite, and take nothing on their word. A claim that you still doubt counts as refuted. List each claim as confirmed or refuted, with your evidence, and reject if any is refuted.';

export function addVerifier(draft: PlanDraft): { verifierId?: string; verifierLeftOut?: string } {
  if (!lacksVerifier(draft.plan)) return {};
  const verifier = verifierFor(draft.plan);
  const problem = verifier
    ? draft.change({ tasks: [...(draft.input.tasks ?? []), verifier] })
    : 'the plan names no agent';
  if (verifier && problem === undefined) {
    draft.notes.add(`The task ${verifier.id} is added, to verify the others`);
    return { verifierId: verifier.id };
  }
  draft.notes.add(`No verifier is added: ${problem}`);
  return { verifierLeftOut: `the verifier was left out: ${problem}` };
}

/** Whether it has several tasks of its own, none of which is an agent that checks another. */
function lacksVerifier({ tasks }: ValidPlan): boolean {
  const own = tasks.filter(({ added }) => !added);
  const followsAnother = (dependsOn: readonly string[]) => own.some(({ id }) => dependsOn.includes(id));
  return (
    own.length > 1 &&
    !own.some((task) => 'agent' in task.work && roleOf(task) === 'verify' && followsAnother(task.dependsOn))
  );
}

/** A review of all that the plan's tasks report, by the agent of the first. Undefined if they are all commands. */
function verifierFor({ tasks }: ValidPlan): TaskInput | undefined {
  const [agent] = tasks.flatMap(({ work }) => ('agent' in work ? work.agent : []));
  const dependencies = tasks.filter(({ added }) => !added).map(({ id }) => id);
  const task = { id: freeId('verify', tasks), prompt: PROMPT, depends_on: dependencies, writes: false, review: true };
  return agent === undefined ? undefined : { ...task, agent };
}
