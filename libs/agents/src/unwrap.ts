import { commandLine, type LaunchSpec } from '#domain/launch';
import { isSingle, type Word } from '#domain/shell/word';
import { LaunchRefused, type LaunchContext } from './common/launch.js';
import { findAgents, type FoundAgent } from './find-agents.js';
import { adapterNamed } from './known-agents.js';
import { whyUnreachable, withoutAdapterWarning } from './unreachable.js';

type Started = Pick<LaunchSpec, 'argv' | 'env'>;

/** A launch, taken apart into the agent's own command and whatever wraps it. */
export interface Unwrapped {
  /** The command, folder and variables that the agent itself gets. */
  readonly spec: LaunchSpec;
  /** The agents that will run without what their adapters add. */
  readonly unreached: readonly string[];
  readonly warnings: readonly string[];
  /** Puts the wrappers back around the agent's changed command. */
  wrap(changed: Started, privateFile: LaunchContext['privateFile']): Promise<Started>;
}

export function unwrap(spec: LaunchSpec): Unwrapped {
  const asGiven: Unwrapped = { spec, unreached: [], warnings: [], wrap: (changed) => Promise.resolve(changed) };
  // Belay's client starts the whole command, and speaks to it wherever it runs.
  if (spec.adapter === 'acp') return asGiven;
  const found = findAgents(spec);
  const [agent] = found;
  if (!agent) return asGiven;

  const names = [...new Set(found.map(({ name }) => name))];
  const unreached = names.filter(adapterNamed);
  if (unreached.length === 0)
    return spec.adapter === 'generic' ? { ...asGiven, warnings: names.map(withoutAdapterWarning) } : asGiven;
  const why = whyUnreachable(found, spec.adapter);
  if (why !== undefined) return { ...asGiven, unreached, warnings: [why] };
  if (agent.words.length === spec.argv.length && agent.argv.every((word, at) => word === spec.argv[at])) return asGiven;

  const { cwd, env: variables } = agent.around;
  const env = Object.fromEntries(Object.entries(variables).map(([name, value]) => [name, value ?? 'unknown']));
  return {
    ...asGiven,
    spec: { ...spec, argv: agent.argv, cwd: cwd ?? spec.cwd, env },
    wrap: async (changed, privateFile) => {
      // A wrapper could clear or replace a variable, and on a command line every user could read it.
      const script = settingVariables(env, changed.env);
      const setter = script && ['/bin/sh', await privateFile('variables.sh', script)];
      const words = [...(setter || []).map((text) => ({ text })), ...keepingWords(agent, changed.argv)];
      return { argv: agent.rewrite(words), env: spec.env };
    },
  };
}

/** A script that makes these changes and then runs its arguments. Empty if there are none. */
function settingVariables(before: Started['env'], after: Started['env']): string {
  const lines = [...new Set([...Object.keys(before), ...Object.keys(after)])].flatMap((name) => {
    const value = after[name];
    if (value === before[name]) return [];
    return commandLine(value === undefined ? ['unset', name] : ['export', `${name}=${value}`]);
  });
  return lines.length === 0 ? '' : [...lines, 'exec "$@"\n'].join('\n');
}

/** Finds the agent's own words again among the changed ones, so that a script keeps them as they were written. */
function keepingWords({ name, words, argv }: FoundAgent, changed: readonly string[]): Word[] {
  const kept: Word[] = changed.map((text) => ({ text }));
  let before = changed.length;
  for (const [index, word] of [...words.entries()].reverse()) {
    const at = changed.slice(0, before).lastIndexOf(argv[index] ?? '');
    if (at >= 0) kept[(before = at)] = word;
    else if (word.expansion && (argv[index] === word.text || !isSingle(word)))
      throw new LaunchRefused(
        `${name} was not launched, because Belay must change its argument ${word.text}, which only the shell will know. Write the value out.`,
      );
  }
  return kept;
}
