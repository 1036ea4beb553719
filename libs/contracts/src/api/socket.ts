import { IsBase64, IsBoolean, IsIn, IsInt, IsOptional, IsString, Length, Matches, Min } from 'class-validator';
import { RUN_ID } from '#domain/ids';
import { type Exit, type Stream, STREAMS, type TerminalSize } from '#domain/launch';
import type { RefusalCode } from '#domain/refusals';
import type { AgentView } from '#domain/projections/views/views';
import type { EndReason } from '#domain/reasons';
import type { Overview } from './overview.js';
import { SizeDto } from '../messages/common.js';
import type { StdinTaken } from '../messages/runner.js';
import { Holds } from '../validation/checks.js';

/** Asks for the overview, now and whenever it changes. A socket either watches or attaches. */
export class WatchMessage {
  @IsIn(['watch']) readonly type!: 'watch';
}

export class AttachMessage {
  @IsIn(['attach']) readonly type!: 'attach';
  @Matches(RUN_ID) readonly runId!: string;
  @IsString() readonly agentId!: string;
  /** Takes the hand, the right to type, and keeps it while attached. The policy answers nothing meanwhile. */
  @IsOptional() @IsBoolean() readonly hold?: boolean;
  /** Receives every byte, even if that slows the agent down. Only for the token that launched the run. */
  @IsOptional() @IsBoolean() readonly follower?: boolean;
  /** The offset at which an earlier connection left off. */
  @IsOptional() @IsInt() @Min(0) readonly from?: number | null;
  /** For the follower: receives this stream byte for byte, in place of the terminal. `redrawn` then marks a gap. */
  @IsOptional() @IsIn(STREAMS) readonly stream?: Stream;
  /** For a follower or a holder that is a terminal: receives the output unfiltered, and sends its replies as `reports`. */
  @IsOptional() @IsBoolean() readonly direct?: boolean;
  /** Is sent `suspended` when its Ctrl-Z suspends the agent. Otherwise the agent is continued at once. */
  @IsOptional() @IsBoolean() readonly suspends?: boolean;
}

/** From the follower: a piece of a headless agent's stdin. The agent starts with the first, which may be empty. */
export class StdinMessage {
  @IsIn(['stdin']) readonly type!: 'stdin';
  /** How many bytes come before these. Repeat a piece until the reply's offset has passed it. */
  @IsInt() @Min(0) readonly offset!: number;
  @IsBase64() readonly base64!: string;
  /** The end of the file follows. */
  @IsBoolean() readonly end!: boolean;
}

export class KeysMessage {
  @IsIn(['keys']) readonly type!: 'keys';
  @Length(1) readonly keys!: string;
}

/** What a `direct` terminal says by itself, such as the reply to a query. It needs no hand, and holds no key. */
export class ReportsMessage {
  @IsIn(['reports']) readonly type!: 'reports';
  @Length(1) readonly reports!: string;
}

export class ResizeMessage {
  @IsIn(['resize']) readonly type!: 'resize';
  @Holds(SizeDto) readonly size!: SizeDto;
  /** The size to go back to when this connection gives up the hand or closes. */
  @IsOptional() @Holds(SizeDto) readonly afterwards?: SizeDto;
}

const HAND_ACTIONS = ['take', 'release', 'request', 'grant', 'decline'] as const;

export class HandMessage {
  @IsIn(['hand']) readonly type!: 'hand';
  @IsIn(HAND_ACTIONS) readonly action!: (typeof HAND_ACTIONS)[number];
  /** For `grant`: the connection that asked, so that the hand does not go to one that asked later. */
  @IsOptional() @IsString() readonly to?: string;
}

export type ClientMessage =
  WatchMessage | AttachMessage | KeysMessage | ReportsMessage | ResizeMessage | HandMessage | StdinMessage;

/** Reports that are not taken are dropped without a word. */
export type RefusedMessage = Exclude<ClientMessage['type'], 'reports'>;

export interface ExitMessage extends Exit {
  readonly type: 'exit';
  readonly status: AgentView['status'];
  readonly endReason: EndReason | null;
  /** These are as in the agent's view, and are left out where that has none. */
  readonly notes?: AgentView['notes'];
  readonly turn?: AgentView['turn'];
  readonly stopReason?: AgentView['stopReason'];
}

export type ServerMessage =
  | ({ readonly type: 'overview' } & Overview)
  /** Sent to a watcher every two seconds, so that silence means a lost connection. `now` is the server's time. */
  | { readonly type: 'pulse'; readonly now: string }
  /** `connection` is how views name this socket when it holds the hand or asks for it. */
  | { readonly type: 'attached'; readonly connection: string }
  /** With `redrawn`, the bytes draw the whole screen on a terminal that was reset. */
  | {
      readonly type: 'output';
      readonly base64: string;
      readonly offset: number;
      readonly redrawn: boolean;
      readonly size: TerminalSize;
    }
  | {
      readonly type: 'refused';
      readonly of: RefusedMessage;
      readonly code: RefusalCode;
      readonly message: string;
    }
  /** The agent stands still until someone attaches or types. */
  | { readonly type: 'suspended' }
  | ({ readonly type: 'stdin' } & StdinTaken)
  | ExitMessage;
