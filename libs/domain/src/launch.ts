import type { AgentTools } from './agent-tools.js';
import type { Grant, Isolation } from './grants.js';
import { TERMINAL_CELLS_MAX } from './limits.js';
import type { InterceptPattern } from './question.js';
import type { SandboxSettings } from './sandbox-settings.js';

export interface TerminalSize {
  readonly cols: number;
  readonly rows: number;
}

export const DEFAULT_SIZE: TerminalSize = { cols: 120, rows: 40 };

/**
 * In a launch's environment: the `TERM` of the person's terminal that will follow it directly. It is a variable and no
 * field, since an older service drops a variable of Belay's, where it would refuse the launch for a field.
 */
export const DIRECT_TERMINAL = 'BELAY_TERMINAL';

/** A larger terminal keeps its width, since that decides where lines wrap, and is given fewer rows. */
export function withinAreaLimit({ cols, rows }: TerminalSize): TerminalSize {
  return { cols, rows: Math.min(rows, Math.floor(TERMINAL_CELLS_MAX / cols)) };
}

/** How to launch an agent. It holds secrets, so it lives in the runner's memory and is never journaled. */
export interface LaunchSpec {
  readonly argv: readonly string[];
  readonly cwd: string;
  readonly env: Readonly<Record<string, string>>;
  readonly adapter: string;
  readonly size: TerminalSize;
  readonly patterns: readonly InterceptPattern[];
  /** Values to redact, besides those of secret-named variables. */
  readonly secrets: readonly string[];
  /** The cap on each recording. 0 records nothing. */
  readonly recordingBytesMax: number;
  /** Whether its repository is snapshotted. By default it is if the agent is recorded. */
  readonly keepsChanges?: boolean | undefined;
  readonly task?: TaskLaunch | undefined;
  /** The run ends with the agent's first turn. Its prompt is on its command line, or is typed. */
  readonly once?: boolean | undefined;
  readonly pipes?: Pipes | undefined;
  /** Refuses the launch of an agent that has a gate, if that gate cannot be set up. */
  readonly requireGate?: boolean;
  /** A limit on its spend must be kept, so its usage is reported at once, and it is not launched unmetered. */
  readonly limited?: boolean | undefined;
  /** Absent for an agent that is not confined. */
  readonly sandbox?: SandboxSettings | undefined;
  /** Absent for an agent that is not given `belay mcp`. */
  readonly tools?: AgentTools | undefined;
}

/** The caller that launches a headless agent reads its stdout and stderr, in place of its terminal. */
export interface Pipes {
  /** The caller also sends its stdin. Otherwise that is empty. */
  readonly stdin: boolean;
}

export const STREAMS = ['stdout', 'stderr'] as const;
export type Stream = (typeof STREAMS)[number];

/** What a launch needs to know when it is a task of a plan. */
export interface TaskLaunch {
  /** An agent's first message. Null for a command. */
  readonly prompt: string | null;
  readonly model: string | null;
  readonly effort?: string | undefined;
  readonly grants: readonly Grant[];
  readonly stallMs: number;
  /** Its cap on tokens, which its agent is told. */
  readonly maxTokens?: number | undefined;
  /** It is told neither the rules of evidence nor how to give up. */
  readonly skipsRules?: boolean | undefined;
  /** It must end with a stated verdict. */
  readonly review?: boolean | undefined;
  /** For a task in a worktree: the folder of the original checkout that matches its `cwd`. The runner sets it. */
  readonly origin?: string | undefined;
  /** The runner sets this too, and the folder of the plan's outputs. */
  readonly isolation?: Isolation | undefined;
  readonly outputs?: string | undefined;
}

export interface Exit {
  /** Null when a signal ended the process. */
  readonly exitCode: number | null;
  readonly signal: string | null;
}

/** A command as a person would type it into a shell. */
export function commandLine(argv: readonly string[]): string {
  return argv
    .map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`))
    .join(' ');
}
