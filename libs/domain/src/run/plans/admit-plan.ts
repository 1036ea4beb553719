import type { Adjusted, TaskRecord, ValidPlan, ValidTask } from '../model/plan.js';
import { withPinnedModel } from './models.js';
import { PlanDraft } from './plan-draft.js';
import { applyProfile } from './profiles.js';
import { deepFreeze, type PlanInput, validatePlan } from './validate-plan.js';
import type { ValidationContext } from './validate-task.js';
import { addVerifier } from './verifier.js';

/** What a resume takes over from the run that it resumes. */
export interface Resumed {
  readonly tasks: readonly Pick<TaskRecord, 'id' | 'added' | 'assignment'>[];
  readonly adjusted?: Adjusted | undefined;
}

export interface AdmissionContext extends Omit<ValidationContext, 'params'> {
  readonly resumed?: Resumed | undefined;
  /** The profile that the submitter names. */
  readonly profile?: string | undefined;
  readonly takesEffort: (agent: string) => boolean;
}

/** Validates a plan as it was written, and then adds what the operator's config asks for. That never gets it refused. */
export function admitPlan(
  written: PlanInput,
  values: Readonly<Record<string, string>>,
  context: AdmissionContext,
): ValidPlan | undefined {
  const { limits, resumed } = context;
  const asWritten = validatePlan(written, values, context);
  if (!asWritten) return undefined;
  const draft = new PlanDraft(written, asWritten, (input, refuse) =>
    validatePlan(input, values, { ...context, refuse }),
  );
  const profile = applyProfile(
    draft,
    context.profile ?? (resumed ? resumed.adjusted?.profile : limits.profile),
    context,
  );
  if (profile === false) return undefined;
  const verifies =
    draft.input.verify ?? (resumed?.tasks.some(({ added }) => added === 'verifier') === true || limits.verify);
  const { verifierId, verifierLeftOut } = verifies ? addVerifier(draft) : {};

  const tasks = draft.plan.tasks.map((task) => {
    const marked = task.id === verifierId ? { ...task, added: 'verifier' as const } : task;
    const earlier = resumed?.tasks.find(({ id }) => id === task.id);
    return withTakenEffort(withPinnedModel(marked, limits.models ?? {}, earlier), draft, context);
  });
  const isChanged = profile !== undefined || draft.notes.size > 0 || tasks.some(({ isPinned }) => isPinned);
  const adjusted = { notes: [...draft.notes], verifierLeftOut, profile, asWritten };
  return isChanged ? deepFreeze({ ...draft.plan, tasks, adjusted }) : asWritten;
}

/** A flag that an agent does not know would end its launch. */
function withTakenEffort(task: ValidTask, { notes }: PlanDraft, { takesEffort }: AdmissionContext): ValidTask {
  const { effort, ...rest } = task;
  if (!effort || !('agent' in task.work) || takesEffort(task.work.agent)) return task;
  notes.add(`No effort is passed to ${task.work.agent}, which is not known to take one`);
  return rest;
}
