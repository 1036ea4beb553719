import type { z } from 'zod';
import type { LaunchManifest } from '#contracts/messages/common';
import type { LaunchSpec } from '#domain/launch';
import type { Question } from '#domain/question';
import type { Redactor } from '#domain/redaction/redactor';
import type { SandboxRecord } from '#domain/sandbox/record';
import type { Notes } from '#platform/notes';

/** The process that calls a tool of `belay mcp`, as the runner knows it. None of this comes from the agent. */
export interface ToolCaller {
  readonly runId: string;
  readonly hosting: string;
  /** What the agents of its run share. */
  readonly manifest: Pick<LaunchManifest, 'hooks' | 'cwd' | 'env'>;
  readonly agentId: string;
  readonly process: number;
  readonly spec: LaunchSpec;
  /** What the next runner must know of this agent. They outlast the process. */
  readonly notes: Notes;
  readonly redactor: () => Redactor;
  /** What it was given, if it is confined and running. */
  readonly sandbox: () => SandboxRecord | undefined;
  /** Raises a held prompt. It is withdrawn, and so not allowed, once `signal` aborts or the process ends. */
  ask(question: Question, signal?: AbortSignal): Promise<Asked>;
}

export type Asked =
  { readonly allowed: true; readonly promptId: string } | { readonly allowed: false; readonly message: string };

export interface ToolCall {
  /** The same if a call that was under way is given to the next runner. */
  readonly id: string;
  /** Aborts when the agent stops waiting. */
  readonly signal: AbortSignal;
}

export interface Tool<Input = unknown> {
  readonly name: string;
  readonly description: string;
  /** It is published to the agent, and each call is checked against it. */
  readonly input: z.ZodType<Input>;
  readonly onlyReads: boolean;
  /** Resolves to the text for the agent. Of an error, the agent is told only the message of a `Refusal`. */
  call(input: Input, call: ToolCall): Promise<string>;
}

/** Gives one process its tools, or none if `spec.tools` does not turn this group on. */
export type ToolGroup = (caller: ToolCaller) => readonly Tool[];

/** Types a tool's input by its schema. */
export const tool = <Input>(definition: Tool<Input>): Tool => definition;
