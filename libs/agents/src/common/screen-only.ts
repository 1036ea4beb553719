import type { AdapterName } from '#domain/adapter-names';
import type { LaunchSpec } from '#domain/launch';
import { neverAsksWarning, type PrepareLaunch } from './launch.js';
import { CommandLine } from './command-line.js';

type Unasking = (command: CommandLine, env: LaunchSpec['env']) => string | false | undefined;

const isOn = (value: string | undefined) => /^(?:1|true|yes)$/i.test(value ?? '');

/** Leaves the launch as it is, and only says when the agent will not ask. */
function warnsOf(agent: string, unasking: Unasking): PrepareLaunch {
  return ({ argv, env }) => {
    const command = CommandLine.of(argv, agent);
    const cause = command && unasking(command, env);
    return Promise.resolve({ argv, env, warnings: cause ? [neverAsksWarning(cause)] : [], reports: [] });
  };
}

/** Left to itself Goose runs every tool unasked. */
const goose: PrepareLaunch = ({ argv, env }) => {
  const mode = env.GOOSE_MODE ?? 'approve';
  const warnings = ['approve', 'chat'].includes(mode) ? [] : [neverAsksWarning(`GOOSE_MODE=${mode}`)];
  return Promise.resolve({ argv, env: { ...env, GOOSE_MODE: mode }, warnings, reports: [] });
};

/** The agents that have no structured channel beside their screen. */
export const SCREEN_ONLY: Partial<Record<AdapterName, PrepareLaunch>> = {
  goose,
  aider: warnsOf(
    'aider',
    (command, env) => command.flag('--yes-always', '--yes') ?? (isOn(env.AIDER_YES_ALWAYS) && 'AIDER_YES_ALWAYS'),
  ),
  interpreter: warnsOf('interpreter', (command) => command.flag('-y', '--auto_run', '--os')),
  zero: warnsOf(
    'zero',
    (command) => command.flag('--skip-permissions-unsafe') ?? (command.value('--auto') === 'high' && '--auto high'),
  ),
};
