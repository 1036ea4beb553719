import type { LaunchSpec } from '#domain/launch';
import type { Grant } from '#domain/grants';
import type { TaskDefinition } from './definition.js';

/** Goes in front of a prompt that the agent could take for a flag or a command. */
const LEAD_IN = 'Your task:\n';

/** Whether the agent must report the end of its turn: as a plan's task, or under `run --once`, where it has no `task`. */
export function endsWithTurn({ task, once }: LaunchSpec): boolean {
  return Boolean(task?.prompt) || once === true;
}

/** False for any launch that is not an agent's task, since only tasks have grants. */
export function lacksGrant({ task }: LaunchSpec, grant: Grant): boolean {
  return Boolean(task?.prompt && !task.grants.includes(grant));
}

/** A task's prompt, as an agent will take it for a message. A headless one reads it on stdin. */
export function taskMessage({ task }: LaunchSpec): string | undefined {
  if (!task?.prompt) return undefined;
  // A leading / or ! starts one of the agent's commands or a shell command, and a lone word can be a subcommand.
  return /^[\p{L}\p{N}]\S*\s+\S/u.test(task.prompt) ? task.prompt : LEAD_IN + task.prompt;
}

/** The arguments that end the command line of an agent's task. With no definition, the prompt is simply the last. */
export function taskArguments(spec: LaunchSpec, definition: TaskDefinition | null, headless = false): string[] {
  const { task } = spec;
  if (!task?.prompt) return [];
  const { prompt } = task;
  const model = task.model === null ? [] : [`--model=${task.model}`];
  if (!definition) return [...model, prompt.startsWith('-') ? LEAD_IN + prompt : prompt];
  const withholding = (['edit', 'command'] as const)
    .filter((grant) => lacksGrant(spec, grant))
    .flatMap((grant) => definition.withholdingFlags[grant] ?? []);
  const effort = task.effort && definition.effortFlag ? [`${definition.effortFlag}=${task.effort}`] : [];
  return [
    ...model,
    ...effort,
    ...withholding,
    ...(headless ? [] : definition.firstMessage(taskMessage(spec) ?? prompt)),
  ];
}
