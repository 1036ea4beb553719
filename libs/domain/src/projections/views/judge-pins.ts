import { taskReasonInWords } from '../../reasons.js';
import type { TaskView } from './plan-view.js';

type Finding = readonly ['ok' | 'warning' | 'failed', string];

/** What follows from a task on each of one agent's models. Only a refusal that is known as such condemns a model. */
export function judgePins(tasks: readonly TaskView[]): Finding[] {
  const modelOf = ({ assignment }: TaskView) => assignment?.model ?? '';
  const areAllRefused = tasks.every(
    ({ reason }) => reason === 'account' || (reason === 'model_refused' && tasks.length > 1),
  );
  if (areAllRefused)
    return [['failed', `The provider refused ${tasks.map(modelOf).join(', ')}. Check the account and its key.`]];
  return tasks.map((task) => {
    const model = modelOf(task);
    if (task.status === 'succeeded') return ['ok', `${model} answers.`];
    return task.reason === 'model_refused'
      ? ['failed', `The provider does not serve ${model}. Change it in \`plans.models\`.`]
      : ['warning', `Nothing is known of ${model}: ${taskReasonInWords(task)}.`];
  });
}
