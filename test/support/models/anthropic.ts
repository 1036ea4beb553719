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

interface MessagesRequest {
  readonly model?: string;
  readonly stream?: boolean;
  readonly tools?: readonly { readonly name: string }[];
  readonly messages?: readonly { readonly role: string }[];
  readonly output_config?: { readonly format?: unknown };
}

type Block = { type: 'text'; text: string } | { type: 'tool_use'; id: string; name: string; input: object };

/**
 * A stand-in for the Anthropic Messages API. It plays the step numbered by the replies already in the conversation,
 * so retries and side requests never use one up, and a new conversation starts over.
 */
export function startAnthropicModel(script: readonly Step[]): Promise<ScriptedModel> {
  return serveModel(async ({ route, body }, response, charge) => {
    if (route === 'POST /v1/messages') {
      const request = body as MessagesRequest;
      const blocks = (await partsOf(pickStep(script, request))).map(toBlock);
      sendMessage(response, request, blocks, charge({ writesCache: true }));
    } else if (route === 'POST /v1/messages/count_tokens') {
      sendJson(response, 200, { input_tokens: 10 });
    } else {
      sendJson(response, 404, { type: 'error', error: { type: 'not_found_error', message: route } });
    }
  });
}

function pickStep(script: readonly Step[], { tools = [], messages = [], output_config }: MessagesRequest): Step {
  // Suggestions for the next prompt reuse the main conversation and its tools.
  const lastUser = JSON.stringify(messages.findLast(({ role }) => role === 'user') ?? '');
  if (lastUser.includes('[SUGGESTION MODE')) return { say: '' };
  if (!tools.some(({ name }) => name === 'Bash')) {
    return { say: output_config?.format ? '{"title":"Scripted run"}' : 'Scripted run' };
  }
  return script[messages.filter(({ role }) => role === 'assistant').length] ?? { say: 'Script finished.' };
}

function newId(prefix: string): string {
  return `${prefix}_${randomBytes(12).toString('hex')}`;
}

function toBlock(part: Part): Block {
  const call = (name: string, input: object): Block => ({ type: 'tool_use', id: newId('toolu'), name, input });
  if ('say' in part) return { type: 'text', text: part.say };
  if ('shell' in part) return call('Bash', { command: part.shell });
  if ('write' in part) return call('Write', { file_path: part.write.path, content: part.write.content });
  return call(part.tool.name, part.tool.input ?? {});
}

function sendMessage(
  response: ServerResponse,
  request: MessagesRequest,
  blocks: readonly Block[],
  tokens: Tokens,
): void {
  const usage = {
    input_tokens: tokens.inputTokens,
    output_tokens: tokens.outputTokens,
    cache_read_input_tokens: tokens.cacheReadTokens,
    cache_creation_input_tokens: tokens.cacheWriteTokens,
  };
  const callsTool = blocks.some(({ type }) => type === 'tool_use');
  const stop = { stop_reason: callsTool ? 'tool_use' : 'end_turn', stop_sequence: null };
  const message = { id: newId('msg'), type: 'message', role: 'assistant', model: request.model, usage };
  if (!request.stream) return sendJson(response, 200, { ...message, ...stop, content: blocks });

  response.writeHead(200, { 'content-type': 'text/event-stream', 'cache-control': 'no-cache' });
  const emit = (type: string, data = {}) =>
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
  // As in the real API, the output is not counted until the end.
  emit('message_start', {
    message: { ...message, usage: { ...usage, output_tokens: 1 }, content: [], stop_reason: null, stop_sequence: null },
  });
  for (const [index, block] of blocks.entries()) {
    const [empty, delta] =
      block.type === 'text'
        ? [{ text: '' }, { type: 'text_delta', text: block.text }]
        : [{ input: {} }, { type: 'input_json_delta', partial_json: JSON.stringify(block.input) }];
    emit('content_block_start', { index, content_block: { ...block, ...empty } });
    emit('content_block_delta', { index, delta });
    emit('content_block_stop', { index });
  }
  emit('message_delta', { delta: stop, usage });
  emit('message_stop');
  response.end();
}
