import { randomUUID } from 'node:crypto';
import { partsOf, sendJson, serveModel, type Part, type ScriptedModel, type Step } from '../scripted-model.js';

interface Tool {
  readonly name: string;
  readonly parameters?: { readonly required?: readonly string[] };
}

interface ChatRequest {
  readonly model?: string;
  readonly stream?: boolean;
  readonly tools?: readonly { readonly function?: Tool }[];
  readonly messages?: readonly unknown[];
}

const SHELL_TOOLS = ['bash', 'run_shell_command'];
/** OpenCode, Qwen Code and Copilot CLI each name the tool and its arguments in their own way. */
const WRITE_TOOLS: Record<string, (path: string, content: string) => object> = {
  write: (filePath, content) => ({ filePath, content }),
  write_file: (file_path, content) => ({ file_path, content }),
  create: (path, file_text) => ({ path, file_text }),
};
/** Qwen Code's memory upkeep is a side request that does offer the shell tool. */
const SIDE_REQUEST = /Managed memory directory:/;

/** A stand-in for the OpenAI Chat Completions API. Steps are played once, in order, and side requests use up none. */
export function startChatModel(script: readonly Step[]): Promise<ScriptedModel> {
  const steps = [...script];
  return serveModel(async ({ route, body }, response, charge) => {
    if (route.endsWith('/models'))
      return sendJson(response, 200, { object: 'list', data: [{ id: 'scripted', object: 'model' }] });
    if (!route.endsWith('/chat/completions')) return sendJson(response, 404, { error: { message: route } });

    const request = body as ChatRequest;
    const tools = (request.tools ?? []).flatMap((tool) => tool.function ?? []);
    const isTurn =
      tools.some(({ name }) => SHELL_TOOLS.includes(name)) &&
      !SIDE_REQUEST.test(JSON.stringify(request.messages?.at(-1) ?? ''));
    const message = toMessage(
      await partsOf(isTurn ? (steps.shift() ?? { say: 'Script finished.' }) : { say: 'Scripted run' }),
      tools,
    );
    const finish_reason = message.tool_calls ? 'tool_calls' : 'stop';
    const { inputTokens, outputTokens, cacheReadTokens } = charge({ isTitle: !isTurn });
    const usage = {
      prompt_tokens: inputTokens + cacheReadTokens,
      prompt_tokens_details: { cached_tokens: cacheReadTokens },
      completion_tokens: outputTokens,
      completion_tokens_details: { reasoning_tokens: 20 },
      total_tokens: inputTokens + cacheReadTokens + outputTokens,
    };
    const head = { id: `chatcmpl-${randomUUID()}`, created: Math.floor(Date.now() / 1000), model: request.model };
    if (!request.stream) {
      return sendJson(response, 200, {
        ...head,
        object: 'chat.completion',
        choices: [{ index: 0, message, finish_reason }],
        usage,
      });
    }
    const send = (chunk: object) =>
      response.write(`data: ${JSON.stringify({ ...head, object: 'chat.completion.chunk', ...chunk })}\n\n`);
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    send({ choices: [{ index: 0, delta: message, finish_reason: null }] });
    send({ choices: [{ index: 0, delta: {}, finish_reason }], usage });
    response.end('data: [DONE]\n\n');
  });
}

function toMessage(parts: readonly Part[], tools: readonly Tool[]) {
  const said = parts.flatMap((part) => ('say' in part ? part.say : []));
  const calls = parts
    .flatMap((part) => toCall(part, tools) ?? [])
    .map(({ name, input = {} }, index) => ({
      index,
      id: `call_${randomUUID().slice(0, 8)}`,
      type: 'function',
      function: { name, arguments: JSON.stringify(input) },
    }));
  return { role: 'assistant', content: said.join('\n') || null, tool_calls: calls.length > 0 ? calls : undefined };
}

function toCall(part: Part, tools: readonly Tool[]): { name: string; input?: object } | undefined {
  if ('say' in part) return undefined;
  if ('tool' in part) return part.tool;
  const names = 'shell' in part ? SHELL_TOOLS : Object.keys(WRITE_TOOLS);
  const tool = tools.find(({ name }) => names.includes(name));
  if (!tool) throw new Error(`The agent offers none of these tools: ${names.join(', ')}`);
  if ('write' in part) return { name: tool.name, input: WRITE_TOOLS[tool.name]?.(part.write.path, part.write.content) };
  const description = tool.parameters?.required?.includes('description') ? 'Scripted step' : undefined;
  return { name: tool.name, input: { command: part.shell, description, workdir: part.folder } };
}
