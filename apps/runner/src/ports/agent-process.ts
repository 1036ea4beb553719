import type { Exit, LaunchSpec, Stream, TerminalSize } from '#domain/launch';
import type { Destination } from '#domain/network';
import type { Answer } from '#domain/question';
import type { NotWrittenReason } from '#domain/reasons';
import type { Activity } from '#domain/run/model/events';
import type { AmountWritten, DetectedPrompt } from '#terminal';
import type { CallListener, ProofDue, UsageListener } from '#agents';
import type { Callback } from '#agents/common/callbacks/server';
import type { Answerer } from '#terminal/direct/queries';
import type { TerminalModes } from '#terminal/direct/terminal-modes';
import type { Coverage } from '#domain/run/model/action';
import type { Notes } from '#platform/notes';
import type { SandboxRecord } from '#domain/sandbox/record';

/** A step that operates a menu may also stop short of confirming: with nothing changed, or with that in doubt. */
export type StepResult = AmountWritten | 'option_not_reached' | 'screen_changed';

/** One step of an answer or a line: keys for the terminal, or a reply over the agent's structured channel. */
export interface WriteStep {
  /** The pause before this step. */
  readonly afterMs: number;
  /** Whether the screen is as this step needs it, such as a menu's marker on the chosen option. */
  readonly ready?: () => boolean;
  /** Why the terminal cannot take this step now, if it cannot. */
  readonly obstacle?: () => NotWrittenReason | undefined;
  /** It denies by a key that also ends the agent's turn. */
  readonly endsTurn?: boolean;
  /** It is a reply, which carries the reason for a denial. */
  readonly explains?: boolean;
  /** Resolves by the deadline, or for a menu by its own, and never rejects. */
  send(deadlineMs: number): Promise<StepResult>;
}

/** The standard streams of a headless agent. */
export interface ProcessPipes {
  /** Undefined if its stdin is empty. `write` resolves once the pipe has taken the bytes, or is closed. */
  readonly stdin:
    | {
        readonly isClosed: boolean;
        /** The rest of a write that an earlier runner began. */
        readonly resumed?: Promise<void> | undefined;
        write(bytes: Buffer, isLast: boolean): Promise<void>;
      }
    | undefined;
  /** Stops reading a stream while true. */
  hold(stream: Stream, held: boolean): void;
}

/** The part of a process that deals with people's own terminals. */
export interface ProcessTerminal {
  readonly modes: Pick<TerminalModes, 'setting' | 'resetting'>;
  /** Takes what the terminal that answers its queries has said by itself. */
  reported(reports: string): void;
  /** Has the emulator answer the queries that were left to a terminal. */
  answerQueries(): void;
  /** Continues the process if it is stopped. */
  wake(): void;
}

export interface TerminalListener {
  answerer(): Answerer;
  /** Output as the process printed it. It is given at the same moment as its filtered form. */
  printed(bytes: Uint8Array): void;
  suspended(): void;
}

/** The end of some output, and how much of it the process had printed before that. */
export interface OutputTail {
  readonly offset: number;
  readonly bytes: Buffer;
}

/** `shown` is what the listener gets as `output`, and `printed` what its `terminal` gets. */
export type OutputKind = 'shown' | 'printed' | Stream;
export type EarlierOutput = Readonly<Record<OutputKind, OutputTail>>;

/** A live process in its terminal, together with what is detected on its screen. */
export interface AgentProcess {
  readonly pid: number;
  /** What a user should know about this launch, such as a flag under which the agent never asks. */
  readonly warnings: readonly string[];
  /** Whether the agent calls back when a turn has ended. */
  readonly reportsTurns: boolean;
  /** What Belay sees of the agent until its gate has proved itself. */
  readonly coverage: Coverage;
  /** When its gate will have proved itself, or that it is `missing`. Undefined for a program that has none. */
  readonly gate: ProofDue | 'missing' | undefined;
  /** What it was given, if it is confined. */
  readonly sandbox?: SandboxRecord;
  /** Only a headless agent has them. */
  readonly pipes?: ProcessPipes;
  /** A headless agent has none. */
  readonly terminal?: ProcessTerminal;
  /** For an adopted process: what the earlier runner's listener was given, at least from its `neededFrom`. */
  earlierOutput?(): EarlierOutput | undefined;
  /** An adopted process reports nothing until this is called. It then first reports each call that still waits. */
  goOn?(): void;
  /** Reads and parses all that the process has printed, so that the listener is up to date when it resolves. */
  refresh(before?: 'keys'): Promise<void>;
  /** Undefined when the adapter cannot encode this answer to the open question. `message` says why it is denied. */
  stepsForAnswer(answer: Answer, message?: string): readonly WriteStep[] | undefined;
  /** Undefined when the agent takes no free text. */
  stepsForLine(text: string): readonly WriteStep[] | undefined;
  /** Writes a person's raw keys. */
  type(keys: string, deadlineMs: number): Promise<AmountWritten>;
  /** `resized` is called in order with the output, unless a later resize has overtaken this one. */
  resize(size: TerminalSize, resized?: () => void): void;
  /** Stops reading output while true, so that a slow reader loses none. */
  holdOutput(held: boolean): void;
  /** The screen as plain text. It is still there after the exit. */
  screenText(): string;
  /** Escape sequences that draw the screen as it stands after all output given to the listener. */
  screenDrawing(): string;
  /** Ends the process and all that it started. False when something survived. */
  stop(): Promise<boolean>;
  dispose(): void;
}

/** A connection that a confined process wants to make. */
export interface ConnectionRequest {
  readonly destination: Destination;
  /** The name that led to this private address. */
  readonly resolvedFrom?: string | undefined;
  /** The agent calls this host by itself, `always` or only `at_start`, and works without it. No person is asked then. */
  readonly ownCall?: 'always' | 'at_start' | undefined;
  /** Aborts when the program stops waiting. */
  readonly signal: AbortSignal;
}

export type ConnectionAnswer = { readonly allowed: true } | { readonly allowed: false; readonly message: string };

export interface ConnectionListener {
  /** An allow is in the journal by the time that this resolves. Never rejects. */
  ask(request: ConnectionRequest): Promise<ConnectionAnswer>;
}

/** Nothing is reported before `spawn` has resolved. At most one dialog is open at a time. */
export interface ProcessListener {
  /** All may be set up meanwhile, but the program does not start before this resolves. */
  readonly mayStart?: Promise<unknown>;
  readonly calls: CallListener;
  readonly usage: UsageListener;
  readonly connections: ConnectionListener;
  /** Takes the requests of `belay mcp`, if the agent is to have it. */
  readonly tools?: ((callback: Callback) => void) | undefined;
  readonly terminal?: TerminalListener;
  opened(prompt: DetectedPrompt): void;
  closed(prompt: DetectedPrompt): void;
  activity(activity: Activity): void;
  /** The program took a typed answer without showing it, as it would a secret. */
  typedUnseen(text: string): void;
  /** The agent called back to say that its turn has ended, with its last message if it gave one. */
  turnEnded(message: string | undefined): void;
  /** A turn has begun or was interrupted, so any earlier `turnEnded` no longer counts. */
  turnUnfinished(): void;
  /** Output for viewers, without the terminal queries that were already answered. */
  output(bytes: Uint8Array): void;
  /** From where in its output the next runner would need it. */
  readonly neededFrom?: (() => Readonly<Record<'shown' | 'printed', number>>) | undefined;
  /** What a headless agent wrote, byte for byte. It also comes as `output`. */
  piped(stream: Stream, bytes: Uint8Array): void;
  /** Its terminal could not be read, and is closed. */
  terminalFailed(code: string): void;
  /** Comes once, after the last output. The warnings are about what a confined process has left in its workspace. */
  exited(exit: Exit, warnings?: readonly string[]): void;
}

/** Resolves before the listener is first called, or rejects with an error that names the cause and the fix. */
export type Spawn = (spec: LaunchSpec, listener: ProcessListener, notes?: ProcessNotes) => Promise<AgentProcess>;

/**
 * Gives what takes over the process that an earlier runner spawned with these notes, or undefined if it never came to
 * that. A process that cannot be taken over is ended, and reported so.
 */
export type Adopter = (notes: ProcessNotes) => Spawn | undefined;

export interface ProcessNotes {
  /** Cleared once its exit is reported. */
  readonly live: Notes;
  /** These stay for as long as its screen can be read. */
  readonly output: Notes;
  /** Whether each was reported. */
  readonly hasStarted: boolean;
  readonly hasEnded: boolean;
}
