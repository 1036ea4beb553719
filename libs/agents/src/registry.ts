import type { Metering } from '#domain/run/model/usage';
import type { CommandLine } from './common/command-line.js';
import type { AgentDefinition, TaskDefinition } from './common/definition.js';
import type { Resumption } from './common/resumption.js';

/**
 * What flags, schemas and plans need to know of an agent without loading its code. The compiler holds `takesTasks` to
 * the definition's `task`.
 */
export type RegistryEntry = (Entry<true, TaskDefinition> | Entry<false, null>) & {
  /** Another name that a config file may use for it. */
  readonly alias?: string;
  /** Tells whether arguments run one job with no terminal interface, and how they resume a conversation, if Belay knows. */
  readonly loadArguments?: () => Promise<{ isHeadless(command: CommandLine): boolean; resumption?: Resumption }>;
  /** Left out if it does not report its usage as it works, so that no limit on its spend can be kept. */
  readonly metering?: Metering;
  readonly takesEffort?: true;
};

interface Entry<TakesTasks, Task> {
  readonly load: () => Promise<{ default: AgentDefinition & { task: Task } }>;
  readonly takesTasks: TakesTasks;
}

/**
 * Each is named after its program, but for `generic` and `acp`, which stand for many. Every client command loads this
 * file, so its imports must stay lazy.
 */
const AGENTS = {
  generic: { load: () => import('./generic/index.js'), takesTasks: false },
  claude: {
    load: () => import('./claude/index.js'),
    loadArguments: () => import('./claude/arguments.js'),
    takesTasks: true,
    takesEffort: true,
    metering: 'cost',
  },
  codex: {
    load: () => import('./codex/index.js'),
    loadArguments: () => import('./codex/arguments.js'),
    takesTasks: true,
    metering: 'tokens',
  },
  gemini: {
    load: () => import('./gemini/index.js'),
    loadArguments: () => import('./gemini/arguments.js'),
    takesTasks: true,
    metering: 'tokens',
  },
  qwen: {
    load: () => import('./qwen/index.js'),
    loadArguments: () => import('./qwen/arguments.js'),
    takesTasks: true,
    metering: 'tokens',
  },
  opencode: {
    load: () => import('./opencode/index.js'),
    loadArguments: () => import('./opencode/command.js'),
    takesTasks: true,
    metering: 'cost',
  },
  copilot: { load: () => import('./copilot/index.js'), takesTasks: true, metering: 'tokens' },
  aider: { load: () => import('./aider/index.js'), takesTasks: false },
  goose: { load: () => import('./goose/index.js'), takesTasks: false },
  interpreter: { load: () => import('./interpreter/index.js'), takesTasks: false, alias: 'open-interpreter' },
  zero: { load: () => import('./zero/index.js'), takesTasks: false },
  acp: { load: () => import('./acp/index.js'), takesTasks: true },
} satisfies Record<string, RegistryEntry>;

export type AdapterName = keyof typeof AGENTS;

const entryOf = (name: AdapterName): RegistryEntry => AGENTS[name];

export const ADAPTER_NAMES = Object.keys(AGENTS) as readonly AdapterName[];

/** The adapters that can run a task of a plan. */
export const TASK_ADAPTERS = ADAPTER_NAMES.filter((name) => entryOf(name).takesTasks);

export const meteringOf = (name: AdapterName): Metering => entryOf(name).metering ?? null;

export const takesEffort = (name: AdapterName): boolean => entryOf(name).takesEffort ?? false;

export const ADAPTER_ALIASES = ADAPTER_NAMES.flatMap((name) => {
  const { alias } = entryOf(name);
  return alias === undefined ? [] : [[alias, name] as const];
});

export function entryNamed(name: string): RegistryEntry {
  const known = ADAPTER_NAMES.find((adapter) => adapter === name);
  if (!known) throw new Error(`There is no adapter named "${name}". Choose one of ${ADAPTER_NAMES.join(', ')}.`);
  return entryOf(known);
}

export async function loadAgent(name: string): Promise<AgentDefinition> {
  return (await entryNamed(name).load()).default;
}

export async function loadAllAgents(): Promise<ReadonlyMap<string, AgentDefinition>> {
  const agents = new Map<string, AgentDefinition>();
  for (const name of ADAPTER_NAMES) {
    agents.set(name, await loadAgent(name));
    await entryOf(name).loadArguments?.();
  }
  return agents;
}
