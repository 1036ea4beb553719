import type { FurnishOrder } from '#contracts/messages/runner';
import type { SupervisorApi } from '#contracts/messages/supervisor';
import type { Log } from '#platform/log';
import type { Clock, Entropy } from '#domain/clock';
import type { HookResult, HookSpec } from '#domain/run/model/hook';
import type { LaunchSpec, TerminalSize } from '#domain/launch';
import type { Dependency } from '#domain/run/plans/briefing';
import type { ResolvedPaths } from '#domain/question';
import type { Redactor } from '#domain/redaction/redactor';
import type { FinishedRecording, Recording } from '#domain/run/model/events';
import type { LedgerEntry, LedgerIdentity } from '#domain/run/model/ledger';
import type { Spawn } from './agent-process.js';

/** One run's record of write attempts. It holds ids, times and findings, never bytes. */
export interface Ledger {
  readonly identity: LedgerIdentity;
  /** False when the entry could not be written whole. */
  note(entry: LedgerEntry): boolean;
  /** Lets a later runner find a process that outlived this one. */
  noteProcess(pid: number): void;
  close(): void;
}

export interface Ledgers {
  /** Begins a ledger for the run. Those of earlier runners stay readable. */
  open(runId: string): Ledger;
  /** The identity is missing when there is no such ledger. */
  read(
    runId: string,
    deliveryId: string,
    ledgerId: string,
  ): Promise<{ identity?: LedgerIdentity; entries: readonly LedgerEntry[] }>;
  /** Ends the run's processes that an earlier runner left behind. */
  endOrphans(runId: string): Promise<void>;
}

export interface Recorder extends Recording {
  /** Returns this moment's place in the recording. The agent is waiting, so no secret can be half printed. */
  markPrompt(): number;
  output(bytes: Uint8Array): void;
  resize(size: TerminalSize): void;
  /** Undefined if the recording has failed. */
  finish(): FinishedRecording | undefined;
}

export interface RecordingRequest {
  readonly runId: string;
  readonly agentId: string;
  readonly process: number;
  readonly spec: LaunchSpec;
  readonly redactor: () => Redactor;
  /** Called once at most, and never before `record` has returned. Nothing more is recorded after it. */
  readonly failed: (message: string) => void;
}

/** What plans have on the runner's disk. */
export interface Workspaces {
  prepare(order: FurnishOrder): Promise<string>;
  /** The launch of one attempt, with what its dependencies have to tell it. */
  writeBriefing(
    runId: string,
    of: { agentId: string; process: number },
    spec: LaunchSpec,
    dependencies: readonly Dependency[],
  ): Promise<LaunchSpec>;
  /** The files that have changed in the run's worktree, a line each. */
  changedFiles(runId: string): Promise<string>;
  saveOutput(runId: string, taskId: string, text: string): Promise<void>;
  /** Drops the lease on the run's worktree, and leaves the tree. */
  release(runId: string): void;
}

export interface HookLaunch extends Pick<HookSpec, 'argv' | 'timeoutMs'>, Pick<LaunchSpec, 'cwd' | 'env'> {
  readonly payload: object;
}

/** All that the runner's logic needs of the world. */
export interface RunnerPorts {
  readonly clock: Clock;
  readonly entropy: Entropy;
  readonly log: Log;
  readonly supervisor: Pick<SupervisorApi, 'facts'>;
  /** How many agents it takes, or null for any number. */
  readonly capacity: number | null;
  /** For the agents whose launch brings none. */
  readonly environment: LaunchSpec['env'];
  readonly ledgers: Ledgers;
  readonly spawn: Spawn;
  readonly workspaces: Workspaces;
  /** Never rejects. */
  readonly runHook: (hook: HookLaunch) => Promise<HookResult>;
  /** Never throws, since a recording must not stop an agent. */
  readonly record: (request: RecordingRequest) => Recorder;
  /** Throws an error that names the cause if the program or its folder is missing. */
  readonly checkLaunch: (spec: LaunchSpec) => void;
  readonly resolvePaths: (paths: readonly string[], spec: LaunchSpec) => ResolvedPaths;
}
