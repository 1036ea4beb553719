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
