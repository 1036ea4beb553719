import type { TaskRecord, ValidPlan } from '../model/plan.js';
import { deepFreeze, type PlanInput, validatePlan } from './validate-plan.js';
import type { ValidationContext } from './validate-task.js';
import { lacksVerifier, verifierFor } from './verifier.js';

/** What a resume takes over from the run that it resumes. */
export interface Resumed {
  readonly tasks: readonly Pick<TaskRecord, 'id' | 'added'>[];
}

export interface AdmissionContext extends Omit<ValidationContext, 'params'> {
  readonly resumed?: Resumed | undefined;
}

/** Validates a plan as it was written, and then adds what the operator's config asks for. That never gets it refused. */
export function admitPlan(
  written: PlanInput,
  values: Readonly<Record<string, string>>,
  context: AdmissionContext,
): ValidPlan | undefined {
  const asWritten = validatePlan(written, values, context);
  if (!asWritten) return undefined;
  let [input, plan] = [written, asWritten];
  /** Makes the change if the plan is still valid with it, and otherwise says why not. */
  const change = (changed: Partial<PlanInput>): string | undefined => {
    const problems: string[] = [];
    const refuse: AdmissionContext['refuse'] = (path, why) => problems.push(`${path.join('.')} ${why}`);
    const valid = validatePlan({ ...input, ...changed }, values, { ...context, refuse });
    if (valid) [input, plan] = [{ ...input, ...changed }, valid];
    return problems[0];
  };

  const hadVerifier = context.resumed?.tasks.some(({ added }) => added === 'verifier');
  if (!(input.verify ?? (hadVerifier === true || context.limits.verify)) || !lacksVerifier(plan)) return plan;
  const verifier = verifierFor(plan);
  const problem = verifier ? change({ tasks: [...(input.tasks ?? []), verifier] }) : 'the plan names no agent';
  const verifierLeftOut = problem && `the verifier was left out: ${problem}`;
  const notes = [
    problem ? `No verifier is added: ${problem}` : `The task ${verifier?.id ?? ''} is added, to verify the others`,
  ];
  const tasks = plan.tasks.map((task) => (task.id === verifier?.id ? { ...task, added: 'verifier' as const } : task));
  return deepFreeze({ ...plan, tasks, adjusted: { notes, verifierLeftOut, asWritten } });
}
