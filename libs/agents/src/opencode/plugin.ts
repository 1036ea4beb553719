import { pathToFileURL } from 'node:url';
import type { ActionResult } from '#domain/run/model/action';
import { holdCall, holdRequest, replyTo } from '../common/callbacks/hold.js';
import { serveCallbacks, type Callback } from '../common/callbacks/server.js';
import { exitedWith, NOT_RUN } from '../common/calls.js';
import { listIn, objectIn, textIn, type JsonObject } from '../common/json.js';
import type { LaunchContext } from '../common/launch.js';
import { otherTool } from '../common/questions.js';
import { pluginSource, type PluginSettings } from './plugin-source.js';
import { callIdOf, callIdOfRequest, replyOf, requestQuestion, type RunningCalls } from './requests.js';
import { inToolName, openCodeQuestion } from './tools.js';
import { errorIn, RETRIED, stepIn } from './usage.js';

const REPLY_MS = 10_000;
const DENIED_BY_OWN_RULE = /^The user has specified a rule which prevents you/;

/** Writes the plugin through which OpenCode reports its tool calls, and returns its URL. */
export async function servePlugin(
  settings: Omit<PluginSettings, 'url'>,
  running: RunningCalls,
  context: LaunchContext,
): Promise<string> {
  const url = await serveCallbacks(context, (callback) => {
    const { payload } = callback;
    if (payload.event === 'before') return called(callback, running, context);
    if (payload.event === 'asked') return asked(callback, running, context);
    if (payload.event === 'loaded') context.calls.gateProved();
    if (payload.event === 'message') context.calls.conversing(textIn(payload.sessionID));
    if (payload.event === 'step') context.usage.spent([stepIn(payload)]);
    if (payload.event === 'retry') context.usage.requestFailed(RETRIED);
    if (payload.event === 'error') context.usage.turnFailed(errorIn(payload));
    if (payload.event === 'after' || payload.event === 'failed') {
      const id = callIdOf(payload);
      const isMcp = running.get(id)?.question.kind === 'mcp';
      context.calls.callEnded(
        id,
        payload.event === 'after' ? resultOf(payload) : failureOf(payload, isMcp),
        textIn(payload.printed),
      );
      running.delete(id);
    }
    callback.release();
  });
  return pathToFileURL(await context.privateFile('belay.mjs', pluginSource({ ...settings, url }))).href;
}

const serversIn = ({ mcpServers }: JsonObject) => listIn(mcpServers).map((name) => inToolName(textIn(name) ?? ''));

function called(callback: Callback, running: RunningCalls, context: LaunchContext): void {
  const { payload } = callback;
  const [id, tool] = [callIdOf(payload), textIn(payload.tool) ?? ''];
  const folders = { directory: textIn(payload.directory) ?? '/', worktree: textIn(payload.worktree) ?? '/' };
  const use = { tool, args: objectIn(payload.args), ...folders, mcpServers: serversIn(payload) };
  const question = openCodeQuestion(use, context);
  running.set(id, { tool, question });
  // The plugin goes on only when it is told to, and OpenCode may then still ask.
  const release = () => void callback.answer(replyOf('allow'), REPLY_MS);
  holdCall(callback, context, { id, tool, question, subagent: payload.subagent === true }, replyOf, release);
}

function asked(callback: Callback, running: RunningCalls, context: LaunchContext): void {
  const asked = objectIn(callback.payload.request);
  const callId = callIdOfRequest(asked);
  const call = running.get(callId ?? '');
  const question = requestQuestion(asked, { call, mcpServers: serversIn(callback.payload) }, context);
  if (context.headless) {
    const about = question ?? otherTool(textIn(asked.permission) ?? 'a permission', false);
    return holdRequest(callback, context, { question: about, ...(callId && { callId }) }, replyOf);
  }
  if (!question) return callback.release();
  const request = { question, callId, reply: replyTo(callback, replyOf), release: () => callback.release() };
  context.listener.requested(request);
  callback.onAbandoned(() => context.listener.withdrawn(request));
}

function resultOf({ tool, exit, isError }: JsonObject): ActionResult {
  if (tool !== 'bash') return { outcome: isError ? 'failed' : 'succeeded', exitCode: null };
  // A command that OpenCode killed has no code.
  const isCode = typeof exit === 'number' && Number.isInteger(exit) && exit >= 0 && exit <= 255;
  return isCode ? exitedWith(exit) : { outcome: 'failed', exitCode: null };
}

/** An MCP server words its own errors, so those cannot show that a call was not run. */
function failureOf({ isRefused, isInterrupted, error }: JsonObject, isMcp: boolean): ActionResult {
  if (isRefused || (!isMcp && DENIED_BY_OWN_RULE.test(textIn(error) ?? ''))) return NOT_RUN;
  return { outcome: isInterrupted ? 'unknown' : 'failed', exitCode: null };
}
