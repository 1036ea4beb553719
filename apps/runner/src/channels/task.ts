import type { LaunchSpec } from '#domain/launch';

/** Gives an agent its task's prompt as its first message. */
export function withTask(spec: LaunchSpec): LaunchSpec {
  const { task, argv, adapter } = spec;
  if (!task?.prompt) return spec;
  const model = task.model === null ? [] : [`--model=${task.model}`];
  return { ...spec, argv: [...argv, ...model, ...(adapter === 'generic' ? [] : ['--']), task.prompt] };
}
