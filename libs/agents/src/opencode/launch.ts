import { randomBytes } from 'node:crypto';
import type { LaunchSpec } from '#domain/launch';
import { CommandLine } from '../common/command-line.js';
import { appendToLists, objectIn, parseSettings } from '../common/json.js';
import { bypassingProxy, type LaunchContext, type PreparedLaunch, type PrepareLaunch } from '../common/launch.js';
import { endsWithTurn } from '../common/task.js';
import { AGENT_NOT_NAMED, neverAsksButGatedWarning, neverAsksWarning, withoutChannel } from '../common/warnings.js';
import { runsNoModel, subcommandOf } from './command.js';
import { makeOpenCodeAsk, type AskingConfig } from './config.js';
import { followRequests } from './follow-requests.js';
import type { PluginSettings } from './plugin-source.js';
import { servePlugin } from './plugin.js';
import type { RunningCalls } from './requests.js';
import { OpenCodeTurn } from './turn.js';

const UNGATED = "OpenCode's tool calls are not judged, and a deny holds only for what it asks about.";

export const prepareOpenCode: PrepareLaunch = async (spec, context) => {
  const given = CommandLine.of(spec.argv, 'opencode');
  if (given && runsNoModel(given))
    return { argv: spec.argv, env: spec.env, warnings: [], hasChannel: false, gate: 'unneeded' };
  const config = await makeOpenCodeAsk({ ...spec, env: await withToolServer(spec.env, context) });
  const auto = given?.flag('--auto', '--yolo', '--dangerously-skip-permissions');
  const whyUngated = obstacleToPlugin(given, spec.env, config);
  const neverAsks = [config.allows, auto].flatMap((cause) => cause ?? []);
  const warnings = [...config.warnings, ...neverAsks.map(whyUngated ? neverAsksWarning : neverAsksButGatedWarning)];

  const subcommand = given && subcommandOf(given);
  const otherInterface = context.headless ? undefined : (subcommand ?? given?.flag('--mini'));
  const usersAddress = given?.flag('--port', '--hostname', '--mdns');
  const relays = given && !otherInterface && usersAddress ? 'relay' : 'ignore';
  const requests = context.headless ? (auto ? 'ignore' : 'hold') : relays;
  const running: RunningCalls = new Map();
  const env = whyUngated ? config.env : await withPlugin(config, requests, running, context);

  const launch = { argv: spec.argv, env, warnings };
  const unseen = (word: string) =>
    withoutChannel(
      launch,
      warnings,
      `Belay cannot see the requests of "opencode ${word}". Remove "${word}" from the command.`,
    );
  let prepared: PreparedLaunch;
  if (!given) prepared = withoutChannel(launch, warnings, AGENT_NOT_NAMED);
  else if (context.headless) prepared = { ...launch, hasChannel: !whyUngated };
  else if (otherInterface) prepared = unseen(otherInterface);
  else if (usersAddress) prepared = whyUngated ? unseen(usersAddress) : { ...launch, hasChannel: true };
  else prepared = { ...(await withApi({ ...spec, env }, given, { ...config, running }, context)), warnings };

  if (whyUngated) return { ...prepared, warnings: [...prepared.warnings, `${UNGATED} ${whyUngated}`] };
  // A server loads its plugins only once a client has come.
  const isServer = ['acp', 'serve', 'web'].includes(subcommand ?? '');
  return {
    ...prepared,
    isMetered: true,
    gate: isServer ? 'working' : given && !otherInterface && !context.headless ? 'idle' : 'launch',
  };
};

async function withToolServer(env: LaunchSpec['env'], context: LaunchContext): Promise<LaunchSpec['env']> {
  const server = await context.toolServer();
  const content = server && parseSettings(env.OPENCODE_CONFIG_CONTENT?.trim() || '{}');
  if (!content) return env;
  const own = { type: 'local', command: [server.command, ...server.args], timeout: server.timeoutMs };
  const mcp = { ...objectIn(content.mcp), [server.name]: own };
  return { ...env, OPENCODE_CONFIG_CONTENT: JSON.stringify({ ...content, mcp }) };
}

/** Why OpenCode would not load Belay's plugin, and the fix. */
function obstacleToPlugin(
  given: CommandLine | undefined,
  env: LaunchSpec['env'],
  { content }: AskingConfig,
): string | undefined {
  if (given && (subcommandOf(given) === 'attach' || given.flag('--attach')))
    return 'They run in the server that it attaches to. Start OpenCode under Belay without attaching.';
  if (given?.flag('--pure')) return 'Its plugins are turned off by --pure. Remove that flag.';
  if (/^(?:1|true|yes|y|on)$/i.test(env.OPENCODE_PURE ?? ''))
    return 'Its plugins are turned off by OPENCODE_PURE. Unset that variable.';
  return content ? undefined : 'Belay could not add its plugin to OPENCODE_CONFIG_CONTENT. Give it a JSON object.';
}

async function withPlugin(
  { env, content, added, asks }: AskingConfig,
  requests: PluginSettings['requests'],
  running: RunningCalls,
  context: LaunchContext,
): Promise<LaunchSpec['env']> {
  // Before it loads any plugin OpenCode installs a package, and offline its retries would take over a minute.
  const retries = env.npm_config_fetch_retries;
  // An OpenCode that a command starts may outlive this launch, and is no part of it.
  const commandEnv = {
    OPENCODE_CONFIG_CONTENT: env.OPENCODE_CONFIG_CONTENT ?? '',
    npm_config_fetch_retries: retries ?? '',
  };
  const plugin = await servePlugin({ requests, added, asks, commandEnv }, running, context);
  const OPENCODE_CONFIG_CONTENT = JSON.stringify(appendToLists(content, ['plugin'], plugin));
  return { ...env, OPENCODE_CONFIG_CONTENT, npm_config_fetch_retries: retries ?? '0' };
}

async function withApi(
  spec: LaunchSpec,
  given: CommandLine,
  known: { running: RunningCalls; mcpServers: readonly string[] },
  context: LaunchContext,
): Promise<Omit<PreparedLaunch, 'warnings'>> {
  const free = await context.place.freePort();
  const { port, password } = context.notes.once('api', () => ({
    port: free,
    password: randomBytes(24).toString('hex'),
  }));
  const turn = endsWithTurn(spec) ? new OpenCodeTurn(spec, given, context) : undefined;
  followRequests({ port, auth: `opencode:${password}` }, known, turn, context);
  return {
    argv: given.with(`--port=${port}`, '--hostname=127.0.0.1').argv,
    env: { ...bypassingProxy(spec.env), OPENCODE_SERVER_USERNAME: 'opencode', OPENCODE_SERVER_PASSWORD: password },
    reportsTurns: turn !== undefined,
    sendsTask: true,
    hasChannel: true,
  };
}
