import type { LaunchSpec } from '#domain/launch';
import { CommandLine } from './command-line.js';
import type { PreparedLaunch, PrepareLaunch } from './launch.js';

/** A launch whose channel could not be opened. `why` gives the cause and the fix, in whole sentences. */
export function withoutChannel(
  { argv, env }: Pick<LaunchSpec, 'argv' | 'env'>,
  warnings: readonly string[],
  why: string,
): PreparedLaunch {
  const warning = `Prompts are read from the screen alone, which may not show the whole of a command. ${why}`;
  return { argv, env, warnings: [...warnings, warning], hasChannel: false };
}

export const AGENT_NOT_NAMED =
  "The command does not name the agent, so Belay cannot add its flags. If it is a wrapper script, put the agent's name in the script's name, and have it pass its arguments on.";

export function neverAsksWarning(cause: string): string {
  return `Launched with ${cause}, so the agent acts without asking and neither the policy nor a person sees those actions.`;
}

/** As `neverAsksWarning`, for a launch whose tool calls are all judged. */
export function neverAsksButGatedWarning(cause: string): string {
  return `Launched with ${cause}, so the agent acts without asking. Denies, ask rules and guardrails still hold, and any other call runs unless the policy sets "unasked: ask".`;
}

/** For an agent with no channel: changes nothing, and warns if `causeOf` finds a setting that stops it from asking. */
export function warnIfNeverAsks(
  program: string,
  causeOf: (command: CommandLine, env: LaunchSpec['env']) => string | false | undefined,
): PrepareLaunch {
  return ({ argv, env }) => {
    const command = CommandLine.of(argv, program);
    const cause = command && causeOf(command, env);
    return { argv, env, warnings: cause ? [neverAsksWarning(cause)] : [], hasChannel: false };
  };
}

/** The variable's name, if it is set to 1, true or yes. */
export function enabledVariable(env: LaunchSpec['env'], name: string): string | undefined {
  return /^(?:1|true|yes)$/i.test(env[name] ?? '') ? name : undefined;
}
