import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import type { Choice, Question } from '#domain/question';
import { mcpName, type AgentRequest } from '#terminal';
import { bypassingProxy, type LaunchContext, type PrepareLaunch } from '../common/launch.js';
import { AGENT_NOT_NAMED, neverAsksWarning, withoutChannel } from '../common/warnings.js';
import { CommandLine } from '../common/command-line.js';
import { listIn, objectIn, textIn, type JsonObject } from '../common/json.js';
import { OpenCodeApi } from './api.js';
import { makeOpenCodeAsk } from './config.js';
import { OpenCodeTurn } from './turn.js';
import { DENIAL_MESSAGE, exactQuestion, pathsQuestion } from '../common/questions.js';
import { isAgentTask } from '../common/task.js';

/** With these flags and subcommands, OpenCode serves its API at the user's address or does not run its TUI. */
const WITHOUT_CHANNEL = [
  ...['--port', '--hostname', '--mdns', '--mini'],
  ...'acp agent attach auth db debug export github import mcp models plugin pr providers run serve session stats uninstall upgrade web'.split(
    ' ',
  ),
];

/** A rejection ends the turn unless it has a message. */
const replyOf = (choice: Choice, message = DENIAL_MESSAGE) =>
  choice === 'allow' ? { reply: 'once' } : { reply: 'reject', message };

export const prepareOpenCode: PrepareLaunch = async (spec, context) => {
  const { env, warnings, mcpServers } = await makeOpenCodeAsk(spec);
  const given = CommandLine.of(spec.argv, 'opencode');
  if (given?.flag('--auto')) warnings.push(neverAsksWarning('--auto'));
  const screenOnly = (why: string) => withoutChannel({ ...spec, env }, warnings, why);
  if (!given) return screenOnly(AGENT_NOT_NAMED);
  const obstacle = given.flag(...WITHOUT_CHANNEL);
  if (obstacle)
    return screenOnly(
      `Belay cannot see the requests of "opencode ${obstacle}". Remove "${obstacle}" from the command.`,
    );

  const port = await freePort();
  const password = randomBytes(24).toString('hex');
  const turn = isAgentTask(spec) ? new OpenCodeTurn(spec, given, context) : undefined;
  followRequests({ port, auth: `opencode:${password}` }, mcpServers, turn, context);
  return {
    argv: given.with(`--port=${port}`, '--hostname=127.0.0.1').argv,
    env: { ...bypassingProxy(env), OPENCODE_SERVER_USERNAME: 'opencode', OPENCODE_SERVER_PASSWORD: password },
    warnings,
    reportsTurns: turn !== undefined,
    sendsTask: true,
    hasChannel: true,
  };
};

async function freePort(): Promise<number> {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

function followRequests(
  address: { port: number; auth: string },
  mcpServers: readonly string[],
  turn: OpenCodeTurn | undefined,
  context: LaunchContext,
): void {
  const pending = new Map<unknown, { asked: JsonObject; request: AgentRequest }>();
  /** The arguments of running tool calls, which a permission request does not repeat. */
  const inputs = new Map<unknown, JsonObject>();
  const withdraw = (id: unknown) => {
    const request = pending.get(id)?.request;
    pending.delete(id);
    if (request) context.listener.withdrawn(request);
  };
  const ask = (asked: JsonObject) => {
    const id = textIn(asked.id);
    const question = openCodeQuestion(asked, mcpServers, inputs.get(objectIn(asked.tool).callID), context);
    if (id === undefined || !question || pending.has(id)) return;
    const request: AgentRequest = {
      question,
      reply: (choice, deadlineMs, message) => api.reply(id, replyOf(choice, message), deadlineMs),
      release: () => pending.delete(id),
    };
    pending.set(id, { asked, request });
    context.listener.requested(request);
  };
  const noteInput = ({ callID, state }: JsonObject) => {
    const { status, input } = objectIn(state);
    if (status !== 'running') inputs.delete(callID);
    if (status !== 'running' || inputs.has(callID)) return;
    inputs.set(callID, objectIn(input));
    // The request can come a moment before its arguments.
    for (const [id, { asked, request }] of [...pending]) {
      if (objectIn(asked.tool).callID !== callID || !['mcp', 'command'].includes(request.question.kind)) continue;
      withdraw(id);
      ask(asked);
    }
  };
  const api: OpenCodeApi = new OpenCodeApi(address, context.clock, {
    connected: () => turn?.connected(api),
    event(type, properties) {
      turn?.event(api, type, properties);
      if (type === 'permission.asked') ask(properties);
      if (type === 'permission.replied') withdraw(properties.requestID);
      if (type === 'message.part.updated') noteInput(objectIn(properties.part));
    },
    disconnected: () => [...pending.keys()].forEach(withdraw),
  });
  context.onClose(() => api.close());
  api.follow();
}

function openCodeQuestion(
  asked: JsonObject,
  mcpServers: readonly string[],
  input: JsonObject | undefined,
  { ifOtherFolder }: LaunchContext,
): Question | undefined {
  const permission = textIn(asked.permission) ?? '';
  const metadata = objectIn(asked.metadata);
  if (permission === 'bash') {
    // Only the call's arguments say where it runs.
    return exactQuestion('command', textIn(metadata.command), {
      exact: input !== undefined,
      directory: ifOtherFolder(input?.workdir),
    });
  }
  if (permission === 'webfetch') return exactQuestion('fetch', textIn(metadata.url));
  if (permission === 'edit') {
    const patched = listIn(metadata.files).map(objectIn);
    const paths = patched.flatMap(({ filePath, movePath }) => (movePath ? [filePath, movePath] : [filePath]));
    return pathsQuestion('edit', (patched.length > 0 ? paths : [metadata.filepath]).map(absolute));
  }
  // An MCP permission is named SERVER_TOOL. If two servers' names fit, the tool's name is unknown.
  const [server, other] = new Set(mcpServers.filter((name) => permission.startsWith(`${name}_`)));
  if (server === undefined || other !== undefined) return undefined;
  const name = mcpName(server, permission.slice(server.length + 1));
  return exactQuestion('mcp', name, { toolCall: input ? { name, arguments: input } : null });
}

function absolute(path: unknown): string | undefined {
  return typeof path === 'string' && path.startsWith('/') ? path : undefined;
}
