import { dirname } from 'node:path';
import { HOLDING_HOOK_TIMEOUT_S, turnCallbackCommand } from '../common/callbacks/relay-command.js';
import type { TurnReport } from '../common/callbacks/turns.js';
import { CommandLine } from '../common/command-line.js';
import { objectIn, textIn, type JsonObject } from '../common/json.js';
import type { LaunchContext, PrepareLaunch } from '../common/launch.js';
import type { AgentPlace } from '../common/place.js';
import { endsWithTurn } from '../common/task.js';
import { readTranscript } from '../common/transcript.js';
import { AGENT_NOT_NAMED, enabledVariable, neverAsksButGatedWarning, withoutChannel } from '../common/warnings.js';
import { gateCommands } from './hooks.js';
import { meterCopilot } from './usage.js';

const HOOK_TIMEOUT_S = 10;
const RUNS_NO_MODEL = /^(?:-h|-v|--help|--version|completion|help|login|mcp|plugin|update|version)$/;

export const prepareCopilot: PrepareLaunch = async (spec, context) => {
  const given = CommandLine.of(spec.argv, 'copilot');
  if (!given) return withoutChannel(spec, [], AGENT_NOT_NAMED);
  if (RUNS_NO_MODEL.test(spec.argv[given.program.length] ?? ''))
    return { argv: spec.argv, env: spec.env, warnings: [], hasChannel: false, gate: 'unneeded' };
  const cause =
    given.flag('--allow-all', '--allow-all-tools', '--yolo') ?? enabledVariable(spec.env, 'COPILOT_ALLOW_ALL');

  const hookFor = (bash: string, timeoutSec = HOOK_TIMEOUT_S) => [{ type: 'command', bash, timeoutSec }];
  const reportsTurns = endsWithTurn(spec);
  const turns = reportsTurns ? hookFor(await turnCallbackCommand(context, copilotTurn)) : undefined;
  const { started, before, after } = await gateCommands(context, meterCopilot(spec, given, context));
  const hooks = {
    sessionStart: hookFor(started),
    preToolUse: hookFor(before, HOLDING_HOOK_TIMEOUT_S),
    postToolUse: hookFor(after),
    postToolUseFailure: hookFor(after),
    userPromptSubmitted: turns,
    agentStop: turns,
  };
  const manifest = JSON.stringify({ name: 'belay', hooks: 'hooks.json' });
  const beside = { 'hooks.json': JSON.stringify({ version: 1, hooks }) };
  const plugin = dirname(await context.privateFile('plugin.json', manifest, beside));
  return {
    argv: given.with(`--plugin-dir=${plugin}`, ...(await toolServerFlags(context))).argv,
    env: spec.env,
    warnings: cause ? [neverAsksButGatedWarning(cause)] : [],
    isMetered: true,
    reportsTurns,
    hasChannel: true,
    // Its session starts with the first message.
    gate: given.flag('-p', '--prompt') ? 'launch' : 'working',
  };
};

async function toolServerFlags(context: LaunchContext): Promise<string[]> {
  const server = await context.toolServer();
  if (!server) return [];
  const { name, command, args, timeoutMs: timeout } = server;
  const mcpServers = { [name]: { type: 'local', command, args, tools: ['*'], timeout } };
  return [`--additional-mcp-config=${JSON.stringify({ mcpServers })}`];
}

/** The callback does not carry the last message, so that is read from the transcript that it names. */
function copilotTurn({ stopReason, transcriptPath }: JsonObject, place: AgentPlace): TurnReport {
  if (stopReason !== 'end_turn') return 'unfinished';
  const last = readTranscript(place, transcriptPath).findLast(
    ({ type, agentId }) => type === 'assistant.message' && !agentId,
  );
  return { message: textIn(objectIn(last?.data).content) };
}
