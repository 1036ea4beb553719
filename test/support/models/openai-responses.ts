import { randomBytes } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import {
  partsOf,
  sendJson,
  serveModel,
  type Part,
  type ScriptedModel,
  type Step,
  type Tokens,
} from '../scripted-model.js';

interface ResponsesRequest {
  readonly model?: string;
  readonly text?: { readonly format?: unknown };
  readonly client_metadata?: Readonly<Record<string, string>>;
  readonly input?: readonly { readonly type?: string; readonly role?: string }[];
}

/** Codex tells the model so, and then refuses a command that asks to leave the sandbox. */
const NEVER_ASKS = 'Approval policy is currently never';

const newId = (prefix: string) => `${prefix}_${randomBytes(12).toString('hex')}`;

/**
 * A stand-in for the OpenAI Responses API, for a Codex model that reaches its tools through JavaScript. It plays the
 * step numbered by the replies already in the conversation, so retries and side requests never use one up. A
 * sub-agent that starts with no history plays `delegated`.
 */
export function startResponsesModel(script: readonly Step[], delegated: readonly Step[] = []): Promise<ScriptedModel> {
  return serveModel(async ({ route, body }, response, charge) => {
    if (!route.endsWith('/responses')) return sendJson(response, 404, { error: { message: route } });
    const request = body as ResponsesRequest;
    const isDelegated = request.client_metadata?.['x-openai-subagent'] === 'collab_spawn';
    const parts = await partsOf(pickStep(isDelegated ? delegated : script, request));
    sendResponse(
      response,
      request,
      toItem(parts, !JSON.stringify(request.input ?? []).includes(NEVER_ASKS)),
      charge({ isTitle: Boolean(request.text?.format) }),
    );
  });
}

function pickStep(script: readonly Step[], { text, input = [] }: ResponsesRequest): Step {
  if (text?.format) return { say: '{"title":"Scripted run"}' };
  if (!input.some(({ type }) => type === 'additional_tools')) return { say: 'Scripted run' };
  const replies = input.filter(({ role, type }) => role === 'assistant' || type?.endsWith('_call'));
  return script[replies.length] ?? { say: 'Script finished.' };
}

/** One reply is one item, so several calls are started together from one piece of code. */
function toItem(parts: readonly Part[], mayAsk: boolean) {
  // A tool that is named as `namespace.tool` cannot be reached from code.
  const direct = parts.flatMap((part) => ('tool' in part ? part.tool : [])).find(({ name }) => name.includes('.'));
  if (direct) {
    const [namespace, name] = direct.name.split('.');
    const call = { namespace, name, arguments: JSON.stringify(direct.input ?? {}) };
    return { type: 'function_call', id: newId('fc'), call_id: newId('call'), ...call };
  }
  const calls = parts.flatMap((part) => toCall(part, mayAsk) ?? []);
  if (calls.length > 0) {
    const input = `// @exec: {"yield_time_ms": 120000}\ntext(await Promise.allSettled([${calls.join(', ')}]));`;
    return { type: 'custom_tool_call', id: newId('ctc'), call_id: newId('call'), name: 'exec', input };
  }
  const text = parts.flatMap((part) => ('say' in part ? part.say : [])).join('\n');
  return { type: 'message', id: newId('msg'), role: 'assistant', content: [{ type: 'output_text', text }] };
}

function toCall(part: Part, mayAsk: boolean): string | undefined {
  const call = (name: string, input: unknown) => `tools.${name}(${JSON.stringify(input)})`;
  if ('say' in part) return undefined;
  if ('tool' in part) return call(part.tool.name, part.tool.input ?? {});
  // Codex asks only about a command that wants to leave its sandbox.
  const asking = mayAsk && { sandbox_permissions: 'require_escalated' };
  if ('shell' in part) return call('exec_command', { cmd: part.shell, workdir: part.folder, ...asking });
  const lines = part.write.content.replace(/\n$/, '').replace(/^/gm, '+');
  return call('apply_patch', `*** Begin Patch\n*** Add File: ${part.write.path}\n${lines}\n*** End Patch\n`);
}

function sendResponse(
  response: ServerResponse,
  { model }: ResponsesRequest,
  item: ReturnType<typeof toItem>,
  tokens: Tokens,
): void {
  const head = { id: newId('resp'), object: 'response', model };
  const emit = (type: string, data: object) =>
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
  response.writeHead(200, { 'content-type': 'text/event-stream', 'cache-control': 'no-cache' });
  emit('response.created', { response: { ...head, status: 'in_progress', output: [] } });
  if (item.content) {
    emit('response.output_item.added', { output_index: 0, item: { ...item, content: [] } });
    emit('response.output_text.delta', {
      item_id: item.id,
      output_index: 0,
      content_index: 0,
      delta: item.content[0]?.text,
    });
  }
  emit('response.output_item.done', { output_index: 0, item });
  const { inputTokens, outputTokens, cacheReadTokens } = tokens;
  const usage = {
    input_tokens: inputTokens + cacheReadTokens,
    input_tokens_details: { cached_tokens: cacheReadTokens },
    output_tokens: outputTokens,
    output_tokens_details: { reasoning_tokens: 20 },
    total_tokens: inputTokens + cacheReadTokens + outputTokens,
  };
  emit('response.completed', { response: { ...head, status: 'completed', output: [item], usage } });
  response.end();
}
