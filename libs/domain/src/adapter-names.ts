export const ADAPTER_NAMES = [
  'generic',
  'claude',
  'codex',
  'gemini',
  'qwen',
  'opencode',
  'copilot',
  'aider',
  'goose',
  'interpreter',
  'zero',
] as const;
export type AdapterName = (typeof ADAPTER_NAMES)[number];

/** The adapter that an executable's name selects when none is given. */
export function adapterFor(program: string): AdapterName {
  const name = program.slice(program.lastIndexOf('/') + 1).toLowerCase();
  return ADAPTER_NAMES.find((adapter) => adapter === name) ?? 'generic';
}

/** The interactive agents that can be given a first message at their launch, and so a task of a plan. */
export const TASK_ADAPTERS: readonly AdapterName[] = ['claude', 'codex', 'gemini', 'qwen', 'opencode', 'copilot'];
