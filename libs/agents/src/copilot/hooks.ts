import { createHash, randomUUID } from 'node:crypto';
import type { ActionResult } from '#domain/run/model/action';
import { holdCall, type ReplyFormat } from '../common/callbacks/hold.js';
import { relayTo } from '../common/callbacks/relay-command.js';
import { serveCallbacks, type Callback } from '../common/callbacks/server.js';
import { exitedWith } from '../common/calls.js';
import { objectIn, textIn, type JsonObject } from '../common/json.js';
import type { LaunchContext } from '../common/launch.js';
import { copilotQuestion } from './tools.js';

/** The commands of the hooks through which Copilot reports its tool calls. A payload does not name its hook. */
export async function gateCommands(context: LaunchContext, meter: (payload: JsonObject) => void) {
  /** Hooks carry no call id, so an end goes to the latest like call. An earlier one may have been refused unseen. */
  const running = new Map<string, string[]>();
  const relay = async (name: string, handle: (callback: Callback) => void) =>
    relayTo(context, await serveCallbacks(context, handle, name));

  const started = await relay('started', (callback) => {
    meter(callback.payload);
    context.calls.gateProved();
    callback.release();
  });
  const before = await relay('before', (callback) => {
    const { payload } = callback;
    meter(payload);
    const [id, question] = [randomUUID(), copilotQuestion(payload, context)];
    const goOn = () => {
      const key = keyOf(payload);
      running.set(key, [...(running.get(key) ?? []), id]);
      // Copilot's dialog leaves out escape sequences and what they enclose, so this must confirm its command.
      if (question.kind === 'command') context.listener.requested({ question, release: () => undefined });
    };
    // An allow is given as no decision, so that Copilot's own rules still apply.
    const format: ReplyFormat = (choice, message) => {
      if (choice === 'deny') return { permissionDecision: 'deny', permissionDecisionReason: message };
      goOn();
      return {};
    };
    const call = { id, tool: textIn(payload.toolName) ?? '', question, subagent: Boolean(payload.agentId) };
    holdCall(callback, context, call, format, () => {
      goOn();
      callback.release();
    });
  });
  const after = await relay('after', (callback) => {
    const key = keyOf(callback.payload);
    const id = running.get(key)?.pop();
    if (running.get(key)?.length === 0) running.delete(key);
    if (id !== undefined) context.calls.callEnded(id, resultOf(callback.payload));
    callback.release();
  });
  return { started: started.reporting, before: before.blocking, after: after.reporting };
}

function keyOf({ sessionId, toolName, toolArgs }: JsonObject): string {
  return createHash('sha256')
    .update(JSON.stringify([sessionId, toolName, toolArgs]))
    .digest('hex');
}

function resultOf({ toolName, toolResult }: JsonObject): ActionResult {
  const { resultType, textResultForLlm } = objectIn(toolResult);
  if (resultType !== 'success') return { outcome: 'failed', exitCode: null };
  if (toolName !== 'bash') return { outcome: 'succeeded', exitCode: null };
  // Copilot ends the text with this, unless it has left the command running.
  const code = /<shellId: \S+ completed with exit code (\d{1,3})>$/.exec(textIn(textResultForLlm) ?? '')?.[1];
  return code === undefined ? { outcome: 'finished', exitCode: null } : exitedWith(Number(code));
}
