import { z } from 'zod';
import type { HeldRequest } from '#agents';
import type { Callback } from '#agents/common/callbacks/server';
import type { ListedTool, ToolList, ToolRequest, ToolResult } from '#contracts/tool-channel';
import type { Question } from '#domain/question';
import { Refusal } from '#domain/refusals';
import type { RunnerPorts } from '../ports/runner-ports.js';
import type { Asked, Tool, ToolCall, ToolCaller } from '../ports/tools.js';
import type { CallGate } from './call-gate.js';

const REPLY_MS = 10_000;
const WITHDRAWN: Asked = { allowed: false, message: 'It was withdrawn before anyone answered.' };

const toolRequest: z.ZodType<ToolRequest> = z.union([
  z.object({ method: z.literal('list') }),
  z.object({ method: z.literal('call'), id: z.uuid(), name: z.string().max(128), arguments: z.unknown() }),
]);

/** Serves the requests that one process makes through `belay mcp`. Anything that it has started can make them too. */
export class ToolCalls {
  private readonly tools: readonly Tool[];
  private readonly ended = new AbortController();

  constructor(
    private readonly caller: Omit<ToolCaller, 'ask'>,
    private readonly calls: Pick<CallGate, 'asked' | 'abandoned'>,
    private readonly ports: Pick<RunnerPorts, 'toolGroups' | 'log'>,
  ) {
    const ask: ToolCaller['ask'] = (question, signal) => this.ask(question, signal);
    this.tools = (ports.toolGroups ?? []).flatMap((group) => group({ ...caller, ask }));
  }

  handle(callback: Callback): void {
    const abandoned = new AbortController();
    callback.onAbandoned(() => abandoned.abort());
    void this.replyTo(callback.payload, abandoned.signal).then((reply) => callback.answer({ ...reply }, REPLY_MS));
  }

  /** Call when the process has ended, which withdraws its prompts. */
  end(): void {
    this.ended.abort();
  }

  private async replyTo(payload: unknown, signal: ToolCall['signal']): Promise<ToolList | ToolResult> {
    try {
      const request = parsed(toolRequest, payload);
      if (request.method === 'list') return { tools: this.tools.map(listed) };
      const tool = this.tools.find(({ name }) => name === request.name);
      if (!tool) throw new Refusal('request_invalid', `This agent has no tool named ${request.name}.`);
      return {
        text: await tool.call(parsed(tool.input, request.arguments), { id: request.id, signal }),
        isError: false,
      };
    } catch (error) {
      const refusal = Refusal.from(error);
      if (!refusal) this.ports.log.error('A call of a tool failed', error, { runId: this.caller.runId });
      return { text: (refusal ?? new Refusal('internal_error')).message, isError: true };
    }
  }

  private ask(question: Question, signal: AbortSignal | undefined): Promise<Asked> {
    const signals = [this.ended.signal, ...(signal ? [signal] : [])];
    if (signals.some(({ aborted }) => aborted)) return Promise.resolve(WITHDRAWN);
    return new Promise((resolve) => {
      const settle = (asked: Asked) => {
        for (const each of signals) each.removeEventListener('abort', withdraw);
        resolve(asked);
      };
      const withdraw = () => {
        settle(WITHDRAWN);
        this.calls.abandoned(held);
      };
      const held: HeldRequest = {
        question,
        isOwnTool: true,
        reply: (choice, _deadlineMs, message = 'It was denied.') => {
          settle(choice === 'allow' && promptId ? { allowed: true, promptId } : { allowed: false, message });
          return Promise.resolve('all');
        },
      };
      for (const each of signals) each.addEventListener('abort', withdraw);
      const promptId = this.calls.asked(held);
    });
  }
}

function parsed<Value>(schema: z.ZodType<Value>, given: unknown): Value {
  const result = schema.safeParse(given);
  if (result.success) return result.data;
  throw new Refusal('request_invalid', `The arguments do not fit the schema:\n${z.prettifyError(result.error)}`);
}

function listed({ name, description, input, onlyReads }: Tool): ListedTool {
  const inputSchema = {
    ...z.toJSONSchema(input, { io: 'input', target: 'draft-7' }),
    $schema: undefined,
    type: 'object' as const,
  };
  return { name, description, inputSchema, annotations: { readOnlyHint: onlyReads } };
}
