import type { ToolCallUpdate } from '@agentclientprotocol/sdk';
import type { Choice } from '#domain/question';
import type { ToolServer } from '../common/launch.js';

/** What the client is started with. It comes in a private file, since anyone can read a program's arguments. */
export interface ClientSetup {
  /** Where the client posts its reports. */
  readonly url: string;
  readonly argv: readonly string[];
  /** Variables for the agent that must not act on the client. */
  readonly env: Readonly<Record<string, string>>;
  readonly firstMessage: string | null;
  readonly model: string | null;
  /** False for an agent whose modes say nothing of whether it asks. */
  readonly setsMode: boolean;
  /** How long the agent may take to open a session. */
  readonly startWithinMs: number;
  readonly toolServer?: ToolServer | undefined;
}

/** What the client tells the runner. `agent` is the name that the agent gave itself. */
export type Report =
  | { readonly type: 'turn_started' }
  | { readonly type: 'turn_ended'; readonly isFinished: boolean; readonly message: string }
  /** `reply` is the agent's to a prompt, and `costUsd` what its session's cost has grown by meanwhile. */
  | {
      readonly type: 'usage';
      readonly agent: string;
      readonly model: string | null;
      readonly reply: object;
      readonly costUsd: number;
    }
  | { readonly type: 'call'; readonly agent: string; readonly isNew: boolean; readonly call: ToolCallUpdate }
  | { readonly type: 'request'; readonly agent: string; readonly mayAllow: boolean; readonly call: ToolCallUpdate };

/** The reply to a request. It has no choice if the call has ended meanwhile. */
export interface Ruling {
  readonly choice?: Choice;
  /** What the agent is to be told of a denial. */
  readonly notice?: string;
}

/** The client shows its state in the window's title, which nothing that the agent says can change. */
export const TITLES = { starting: 'Belay: starting', idle: 'Belay: idle', working: 'Belay: working' } as const;
