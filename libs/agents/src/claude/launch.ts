import { dirname, join, resolve } from 'node:path';
import { NOTE_TOOLS } from '#domain/agent-notes';
import type { LaunchSpec } from '#domain/launch';
import { CommandLine } from '../common/command-line.js';
import { appendToLists, objectIn, parseObject, readSettings, textIn, type JsonObject } from '../common/json.js';
import type { LaunchContext, PrepareLaunch } from '../common/launch.js';
import type { AgentPlace } from '../common/place.js';
import { endsWithTurn, lacksGrant } from '../common/task.js';
import { AGENT_NOT_NAMED, neverAsksButGatedWarning, neverAsksWarning, withoutChannel } from '../common/warnings.js';
import { runsNoModel } from './arguments.js';
import { withBelaysHooks } from './hooks.js';
import { keepingHooksOn, whyHooksAreOff } from './hooks-off.js';
import { canPostHooks } from './http-hooks.js';
import { retryLimitEnv } from './retries.js';
import { meterClaude } from './usage.js';
import { installedVersion, isAtLeast } from '../common/versions.js';

const ASKING_MODES = ['manual', 'default', 'plan'];

export const RELEASE = { package: '@anthropic-ai/claude-code', version: '2.1.358' };

export const prepareClaude: PrepareLaunch = async (spec, context) => {
  const given = CommandLine.of(spec.argv, 'claude');
  if (!given) return withoutChannel(spec, [], AGENT_NOT_NAMED);
  if (runsNoModel(given)) return { argv: spec.argv, env: spec.env, warnings: [], hasChannel: false, gate: 'unneeded' };
  const version = await installedVersion(spec, RELEASE.package);
  const settings = await settingsFromFlag(given, spec.cwd, context.place);
  const skipFlag = given.flag('--dangerously-skip-permissions');
  const userLevel = await userSettings(spec);
  const mode = given.value('--permission-mode') ?? defaultMode(settings) ?? defaultMode(userLevel);
  const neverAsks = [skipFlag ?? (mode && !ASKING_MODES.includes(mode) ? `the permission mode ${mode}` : [])].flat();
  // By default Claude starts in a mode that runs commands without asking. Every release takes the mode's older name.
  const asking = isAtLeast(version, '2.1.200') ? 'manual' : 'default';
  const command = (skipFlag ?? mode) ? given : given.with('--permission-mode', asking);

  const screenOnly = (why: string) =>
    withoutChannel({ ...spec, argv: command.argv }, neverAsks.map(neverAsksWarning), why);
  if (!settings)
    return screenOnly(
      'Belay could not add its hook to --settings. Give that flag a JSON object, or a file that holds one.',
    );
  const users = [settings, userLevel];
  const whyOff = await whyHooksAreOff(given, spec.env, users);
  if (whyOff) return screenOnly(whyOff);

  const reportsTurns = endsWithTurn(spec);
  const { files, env, isMetered } = await meterClaude(spec, given, users, context);
  const hooks = await withBelaysHooks(settings.hooks, context, {
    files,
    reportsTurns,
    canBlockOnFailure: isAtLeast(version, '2.1.295'),
    posts: context.headless && (await canPostHooks(spec, version, users)),
  });
  const granted = lacksGrant(spec, 'command') ? askingForCommands(settings) : settings;
  const own = spec.tools?.notes ? notAskingAboutNotes(granted) : granted;
  const file = await context.privateFile(
    'settings.json',
    JSON.stringify(keepingHooksOn({ ...own, hooks }, spec.env, users)),
  );
  return {
    argv: (await withToolServer(command, context)).withValue('--settings', file).argv,
    env: { ...env, ...retryLimitEnv(spec) },
    warnings: neverAsks.map(neverAsksButGatedWarning),
    isMetered,
    reportsTurns,
    hasChannel: true,
    gate: context.headless ? 'launch' : 'idle',
  };
};

/** The flag may be repeated. With `=`, it does not take the words after it for further files. */
async function withToolServer(command: CommandLine, context: LaunchContext): Promise<CommandLine> {
  const server = await context.toolServer();
  if (!server) return command;
  const mcpServers = { [server.name]: { command: server.command, args: server.args } };
  return command.with(`--mcp-config=${await context.privateFile('mcp.json', JSON.stringify({ mcpServers }))}`);
}

/** In Claude's settings an `ask` rule outranks every `allow` rule, and `deny` rules still apply. */
function askingForCommands(settings: JsonObject): JsonObject {
  return {
    ...settings,
    permissions: appendToLists(settings.permissions, ['ask'], 'Bash'),
    sandbox: { ...objectIn(settings.sandbox), autoAllowBashIfSandboxed: false },
  };
}

/** The runner itself asks before it changes a note, so Claude's own dialog would put the same question twice. */
function notAskingAboutNotes(settings: JsonObject): JsonObject {
  const allow = (permissions: unknown, tool: string) => appendToLists(permissions, ['allow'], tool);
  return { ...settings, permissions: Object.values(NOTE_TOOLS).reduce(allow, settings.permissions) };
}

/** Claude takes only one `--settings`, so the user's are merged into Belay's. Undefined when they cannot be read. */
async function settingsFromFlag(command: CommandLine, cwd: string, place: AgentPlace): Promise<JsonObject | undefined> {
  const value = command.value('--settings');
  if (value === undefined) return {};
  if (value.trimStart().startsWith('{')) return parseObject(value);
  const path = resolve(cwd, value);
  const settings = await place.readToCopy(path);
  return settings?.permissions
    ? { ...settings, permissions: withAbsolutePaths(objectIn(settings.permissions), dirname(path)) }
    : settings;
}

/** A rule's path with one leading slash is relative to its settings file, and Belay's copy is in another folder. */
function withAbsolutePaths(permissions: JsonObject, folder: string): JsonObject {
  const anchor = (rule: unknown) =>
    textIn(rule)?.replace(/^(Read|Edit|Write)\(\/(?!\/)/, (_, tool: string) => `${tool}(/${join(folder, '/')}`) ?? rule;
  return Object.fromEntries(
    Object.entries(permissions).map(([key, value]) => [key, Array.isArray(value) ? value.map(anchor) : value]),
  );
}

/** The project's settings are not read: they came with the repository, so a mode there is not the user's choice. */
async function userSettings({ env }: LaunchSpec): Promise<JsonObject | undefined> {
  const folder = env.CLAUDE_CONFIG_DIR ?? (env.HOME && join(env.HOME, '.claude'));
  return folder ? readSettings(join(folder, 'settings.json')) : undefined;
}

function defaultMode(settings: JsonObject | undefined): string | undefined {
  return textIn(objectIn(settings?.permissions).defaultMode);
}
