import { baseName } from '#domain/shell/word';
import { ADAPTER_NAMES, type AdapterName } from './registry.js';

/** These adapters stand for many programs, and none is named so. */
const NOT_PROGRAMS: readonly string[] = ['generic', 'acp'];

/** Agents that have no adapter, each with the arguments that make it speak ACP if it is known to. */
export const WITHOUT_ADAPTER: ReadonlyMap<string, string | null> = new Map(
  Object.entries({
    amp: null,
    auggie: '--acp',
    cline: '--acp',
    crush: null,
    'cursor-agent': 'acp',
    droid: 'exec --output-format acp',
    kilo: 'acp',
    kilocode: 'acp',
    kimi: 'acp',
    'kiro-cli': 'acp',
    openhands: 'acp',
  }),
);

/** The packages that are not named after their program. */
const PACKAGES: ReadonlyMap<string, string> = new Map(
  Object.entries({
    '@anthropic-ai/claude-code': 'claude',
    '@google/gemini-cli': 'gemini',
    '@kilocode/cli': 'kilo',
    '@qwen-code/qwen-code': 'qwen',
    'aider-chat': 'aider',
    'open-interpreter': 'interpreter',
    'opencode-ai': 'opencode',
  }),
);

export const adapterNamed = (agent: string): AdapterName | undefined =>
  ADAPTER_NAMES.find((name) => name === agent && !NOT_PROGRAMS.includes(name));

/** The agent that a program's path, or a package with or without its version, stands for. */
export function agentNamed(word: string): string | undefined {
  const plain = word.toLowerCase().replace(/(?<=[^/])(?:@|==)[^/]*$/, '');
  const name = PACKAGES.get(plain) ?? baseName(plain);
  return adapterNamed(name) ?? (WITHOUT_ADAPTER.has(name) ? name : undefined);
}
