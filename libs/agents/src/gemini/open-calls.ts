import { isDeepStrictEqual } from 'node:util';
import type { Question } from '#domain/question';
import { sameKind, type AgentRequest } from '#terminal';
import type { Callback } from '../common/callbacks/server.js';
import type { JsonObject } from '../common/json.js';
import type { LaunchContext } from '../common/launch.js';
import { AGENT_TOOL, geminiQuestion } from './tools.js';

/** Some calls never report their end. */
const OPEN_MAX = 256;

export interface OpenCall {
  readonly id: string;
  readonly tool: string;
  readonly question: Question;
  /** Its `BeforeTool`, which is open until the call has been let go. */
  readonly callback: Callback;
  readonly reportedAt: number;
  letGoAt?: number;
}

/** Gemini's hooks give a call no id. So each gets one here, and later reports find it by what it does. */
export class OpenCalls {
  private calls: OpenCall[] = [];
  private count = 0;

  constructor(private readonly context: LaunchContext) {}

  add(call: Omit<OpenCall, 'id'>): OpenCall {
    const open = { ...call, id: `call-${++this.count}` };
    this.calls = [...this.calls.slice(1 - OPEN_MAX), open];
    return open;
  }

  remove(call: OpenCall): void {
    this.calls = this.calls.filter((other) => other !== call);
  }

  /** Oldest first. Whole arguments are not compared, since some tools change theirs as they run. */
  like(payload: JsonObject): OpenCall[] {
    return this.calls.filter(({ tool, question, callback }) => {
      // A transcript does not name an MCP tool's server.
      const { mcp_context } = callback.payload;
      return tool === payload.tool_name && isSame(question, geminiQuestion({ ...payload, mcp_context }, this.context));
    });
  }

  /** A sub-agent's calls are not marked, but the main agent makes none while one runs. */
  hadSubagentAt(time: number): boolean {
    return this.calls.some(({ tool, letGoAt = Infinity }) => tool === AGENT_TOOL && letGoAt < time);
  }

  /** A dialog's notice lacks a command's folder and an MCP call's arguments, which its call has. */
  behind(shown: Question): Pick<AgentRequest, 'question' | 'callId'> {
    const calls = this.calls.filter(({ question, letGoAt }) => letGoAt !== undefined && covers(question, shown));
    const [first] = calls;
    if (!first) return { question: shown };
    if (calls.some(({ question }) => !isSame(question, first.question)))
      return { question: { ...shown, exact: shown.exact && shown.kind !== 'command' } };
    return { question: { ...first.question, kind: shown.kind }, callId: calls.length === 1 ? first.id : undefined };
  }
}

function isSame(one: Question, other: Question): boolean {
  const deed = ({ subject, directory, toolCall }: Question) => [subject, directory, toolCall];
  return isDeepStrictEqual(deed(one), deed(other));
}

function covers(call: Question, shown: Question): boolean {
  const partsOf = ({ kind, subject }: Question) => (kind === 'command' ? [subject] : (subject?.split('\n') ?? []));
  return sameKind(call, shown) && partsOf(shown).every((part) => partsOf(call).includes(part));
}
