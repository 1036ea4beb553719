import { CommandLine } from '../common/command-line.js';
import { LaunchRefused, type LaunchContext, type PrepareLaunch } from '../common/launch.js';
import { endsWithTurn, lacksGrant } from '../common/task.js';
import { installedVersion, isAtLeast } from '../common/versions.js';
import { AGENT_NOT_NAMED, neverAsksButGatedWarning, neverAsksWarning, withoutChannel } from '../common/warnings.js';
import { runsNoModel, servedBy, settingsOf } from './arguments.js';
import { hookFlags, setsHooksKey } from './hook-flags.js';
import { proveByHookList } from './hook-list.js';
import { neededEvents, serveHooks } from './hooks.js';
import { hooksOffByAdministrator, NEVER_ASK_FLAGS, neverAsksCause } from './settings.js';

export const PACKAGE = '@openai/codex';
const HOOKS_SINCE = '0.133.0';
const NO_DAEMON_SINCE = '0.156.0';

export const prepareCodex: PrepareLaunch = async (spec, context) => {
  const given = CommandLine.of(spec.argv, 'codex');
  if (!given) return withoutChannel(spec, [], AGENT_NOT_NAMED);
  if (runsNoModel(given)) return { argv: spec.argv, env: spec.env, warnings: [], hasChannel: false, gate: 'unneeded' };
  const unsandboxed = lacksGrant(spec, 'edit') ? given.flag(...NEVER_ASK_FLAGS) : undefined;
  if (unsandboxed)
    throw new LaunchRefused(
      `This task may not edit, and ${unsandboxed} would let Codex edit without asking. Remove that flag, or add "edit" to the task's grants.`,
    );
  const neverAsks = [(await neverAsksCause(given, spec)) ?? []].flat();
  const screenOnly = ({ argv }: CommandLine, why: string) =>
    withoutChannel({ ...spec, argv }, neverAsks.map(neverAsksWarning), why);
  const served = servedBy(given);
  if (served)
    return screenOnly(
      given,
      `With ${served} the session runs on a server, where Belay cannot add its hooks. Launch Codex without it.`,
    );

  const version = await installedVersion(spec, PACKAGE);
  // Codex's shared daemon would outlive a stop, and run hooks in the environment of whichever launch started it.
  const standalone =
    isBefore(version, NO_DAEMON_SINCE) || given.flag('--no-daemon') ? given : given.with('--no-daemon');
  const command = await withToolServer(lacksGrant(spec, 'edit') ? readOnly(standalone) : standalone, context);
  const reportsTurns = endsWithTurn(spec);
  const whyNoHooks = hooksOffByLaunch(given, version, reportsTurns) ?? (await hooksOffByAdministrator());
  if (whyNoHooks) return screenOnly(command, whyNoHooks);

  const hooks = await serveHooks(context, reportsTurns);
  const settings = settingsOf(given);
  const flags = hookFlags([...hooks].filter(([event]) => !setsHooksKey(settings, event)));
  // A wrapper may run Codex where the hooks cannot reach Belay, and it would list them all the same.
  // Nor may a second Codex read a confined one's project from outside the sandbox.
  const canList = !context.headless && !spec.sandbox && version !== undefined && given.program.length === 1;
  const argv = [...given.program, ...flags, ...settings.flatMap((setting) => ['-c', setting])];
  if (canList) onFirstIdle(context, () => proveByHookList({ ...spec, argv }, hooks.get('PreToolUse'), context));
  return {
    argv: command.with(...flags).argv,
    env: spec.env,
    warnings: neverAsks.map(neverAsksButGatedWarning),
    // Without a rollout file it reports no usage.
    isMetered: !given.flag('--ephemeral'),
    reportsTurns,
    hasChannel: true,
    gate: context.headless ? 'launch' : canList ? 'idle' : 'working',
  };
};

async function withToolServer(command: CommandLine, context: LaunchContext): Promise<CommandLine> {
  const server = await context.toolServer();
  if (!server) return command;
  const table = `command=${JSON.stringify(server.command)},args=${JSON.stringify(server.args)},tool_timeout_sec=${server.timeoutMs / 1000}`;
  return command.with('-c', `mcp_servers.${server.name}={${table}}`);
}

/** A release that cannot be told is taken for a current one. */
function isBefore(version: string | undefined, release: string): boolean {
  return version !== undefined && !isAtLeast(version, release);
}

/** The cause and the fix, if this launch cannot have Belay's hooks. */
function hooksOffByLaunch(given: CommandLine, version: string | undefined, reportsTurns: boolean): string | undefined {
  if (isBefore(version, HOOKS_SINCE)) return `Belay's hooks need Codex ${HOOKS_SINCE} or later. Update Codex.`;
  const disabled = given.values('--disable').find((feature) => feature === 'hooks' || feature === 'codex_hooks');
  if (disabled) return `Codex's hooks are turned off by --disable ${disabled}. Remove that flag.`;
  const taken = [...neededEvents(reportsTurns), 'state'].find((key) => setsHooksKey(settingsOf(given), key));
  return (
    taken && `Belay needs hooks.${taken}, which -c also sets. Move yours to Codex's config.toml, where both apply.`
  );
}

/** The flag outranks the config's sandbox, and may be given only once. */
function readOnly(command: CommandLine): CommandLine {
  return command.withValue(command.flag('-s') ?? '--sandbox', 'read-only');
}

function onFirstIdle(context: LaunchContext, action: () => void): void {
  const pending = [action];
  context.onIdle(() => pending.pop()?.());
}
