import { innerCommands } from '#domain/shell/inner-commands';
import { ownProgramAt } from '#domain/shell/package-runners';
import { speaksAcp } from './acp/command.js';
import { findAgents } from './find-agents.js';
import { adapterNamed, agentNamed } from './known-agents.js';
import type { AdapterName } from './registry.js';

/** The adapter that a command selects when none is given. */
export function adapterFor(argv: readonly string[]): AdapterName {
  const commands = innerCommands(argv, { cwd: null, env: {}, locals: {} });
  for (const { words } of commands) {
    const [program = '', ...args] = words.slice(ownProgramAt(words)).map(({ text }) => text);
    if (speaksAcp([agentNamed(program) ?? program, ...args])) return 'acp';
  }
  const [only, ...others] = findAgents({ argv });
  if (!only || others.length > 0 || only.obstacle?.kind === 'unknown') return 'generic';
  return adapterNamed(only.name) ?? 'generic';
}
