import type { AgentRequest } from '#terminal';
import { objectIn, textIn, type JsonObject } from '../common/json.js';
import type { LaunchContext } from '../common/launch.js';
import { OpenCodeApi } from './api.js';
import { callIdOf, callIdOfRequest, replyOf, requestQuestion, type RunningCalls } from './requests.js';
import type { OpenCodeTurn } from './turn.js';

/** Takes permission requests from OpenCode's API, which serves them even where its plugins are off. */
export function followRequests(
  address: { port: number; auth: string },
  { running, mcpServers }: { running: RunningCalls; mcpServers: readonly string[] },
  turn: OpenCodeTurn | undefined,
  context: LaunchContext,
): void {
  const pending = new Map<unknown, { asked: JsonObject; request: AgentRequest }>();
  /** The arguments of running tool calls, which a permission request does not repeat. */
  const inputs = new Map<string, JsonObject>();
  const withdraw = (id: unknown) => {
    const request = pending.get(id)?.request;
    pending.delete(id);
    if (request) context.listener.withdrawn(request);
  };
  const ask = (asked: JsonObject) => {
    const id = textIn(asked.id);
    const callId = callIdOfRequest(asked);
    const known = { call: running.get(callId ?? ''), input: inputs.get(callId ?? ''), mcpServers };
    const question = requestQuestion(asked, known, context);
    if (id === undefined || !question || pending.has(id)) return;
    const request: AgentRequest = {
      question,
      callId,
      reply: (choice, deadlineMs, message) => api.reply(id, replyOf(choice, message), deadlineMs),
      release: () => pending.delete(id),
    };
    pending.set(id, { asked, request });
    context.listener.requested(request);
  };
  const noteInput = (part: JsonObject) => {
    const callId = callIdOf(part);
    const { status, input } = objectIn(part.state);
    if (status !== 'running') inputs.delete(callId);
    if (status !== 'running' || inputs.has(callId) || running.has(callId)) return;
    inputs.set(callId, objectIn(input));
    // The request can come a moment before its arguments.
    for (const [id, { asked, request }] of [...pending]) {
      if (request.callId !== callId || !['mcp', 'command'].includes(request.question.kind)) continue;
      withdraw(id);
      ask(asked);
    }
  };
  const api: OpenCodeApi = new OpenCodeApi(address, context.place, context.clock, {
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
