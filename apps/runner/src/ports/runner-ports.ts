import type { LastSeen, WorkspaceOrder } from '#contracts/messages/runner';
import type { SupervisorApi } from '#contracts/messages/supervisor';
import type { Log } from '#platform/log';
import type { Clock, Entropy } from '#domain/clock';
import type { Isolation } from '#domain/grants';
import type { HookResult, HookSpec } from '#domain/run/model/hook';
import type { LaunchSpec, TerminalSize } from '#domain/launch';
import type { Dependency } from '#domain/run/plans/briefing';
import type { CommitRequest, PlanBranch } from '#domain/run/model/plan-branch';
import type { ResolvedPaths } from '#domain/question';
import type { Redactor } from '#domain/redaction/redactor';
import type { FinishedRecording, Recording, RecordingSegment } from '#domain/run/model/events';
import type { LedgerEntry, LedgerIdentity } from '#domain/run/model/ledger';
import type { Notes } from '#platform/notes';
import type { Adopter, Spawn } from './agent-process.js';
import type { ToolGroup } from './tools.js';
import type { WorkingTrees } from './working-trees.js';
import type { Project } from '#domain/policy/remembered-rule';

/** One run's record of write attempts. It holds ids, times and findings, never bytes. */
export interface Ledger {
  readonly identity: LedgerIdentity;
  /** False when the entry could not be written whole. */
  note(entry: LedgerEntry): boolean;
  /** Lets a later supervisor tell whether the journal has lost events. */
  noteHead(head: NonNullable<LastSeen['head']>): void;
  /** Lets a later runner find a process that outlived this one. */
  noteProcess(pid: number): void;
  close(): void;
}

export interface Ledgers {
  /** Begins a ledger for the run, or goes on with this one. Those of earlier runners stay readable. */
  open(runId: string, identity?: LedgerIdentity): Ledger;
  /** The identity is missing when there is no such ledger. */
  read(
    runId: string,
    deliveryId: string,
    ledgerId: string,
  ): Promise<{ identity?: LedgerIdentity; entries: readonly LedgerEntry[] }>;
  lastSeen(runId: string): Promise<LastSeen>;
  /** Ends the run's processes that outlived an earlier runner. */
  endOrphans(runId: string): Promise<void>;
}

export interface Recorder extends Recording {
  /**
   * Returns the present time in the recording, and releases the output that was held back for redaction: the agent is
   * waiting at a prompt, so no secret can be half printed.
   */
  markPrompt(): number;
  output(bytes: Uint8Array): void;
  resize(size: TerminalSize): void;
  /** Undefined if the recording has failed. */
  finish(): Promise<FinishedRecording | undefined>;
}

/** How far a recording has been written. */
export interface RecordingProgress {
  /** How much of the process's output is in the file. Once nothing more is recorded, it is larger than any. */
  readonly outputBytes: number;
  readonly fileBytes: number;
}

export interface RecordingRequest {
  readonly runId: string;
  readonly agentId: string;
  readonly process: number;
  readonly spec: LaunchSpec;
  /** A recording that an earlier runner began, to go on with in a new segment. Give it the output since that progress. */
  readonly resumed?: (Recording & { readonly progress: RecordingProgress }) | undefined;
  readonly progressed?: (progress: RecordingProgress) => void;
  readonly redactor: () => Redactor;
  /** The program prints faster than it can be recorded, or no longer does. */
  readonly holdOutput: (held: boolean) => void;
  readonly segmentClosed: (segment: RecordingSegment) => void;
  /** Called at most once, and never before `RunnerPorts.record` has returned. Nothing more is recorded after it. */
  readonly failed: (message: string) => void;
}

/** The files of plans on the runner's disk: each plan's git worktree, and its tasks' outputs and briefings. */
export interface Workspaces {
  /** Creates the outputs folder, and the worktree if the plan needs one. Resolves to the outputs folder. */
  prepare(order: WorkspaceOrder): Promise<string>;
  /** Takes over the files of a plan that an earlier runner had prepared. */
  resume(runId: string, isolation: Isolation | undefined): void;
  /** Writes the dependencies' outputs to a briefing file, and returns the spec of an attempt that is given them. */
  writeBriefing(
    runId: string,
    of: { agentId: string; process: number },
    spec: LaunchSpec,
    dependencies: readonly Dependency[],
  ): Promise<LaunchSpec>;
  /** The files that have changed in the run's worktree, a line each. */
  changedFiles(runId: string): Promise<string>;
  saveOutput(runId: string, taskId: string, text: string): Promise<void>;
  /** Puts the worktree's files on a new branch. Null if nothing has changed. */
  commit(request: CommitRequest): Promise<PlanBranch | null>;
  /** Drops the lease on the run's worktree, and leaves the tree. */
  release(runId: string): void;
}

export interface HookLaunch extends Pick<HookSpec, 'argv' | 'timeoutMs'>, Pick<LaunchSpec, 'cwd' | 'env'> {
  readonly payload: object;
}

/** A gate or an advisory hook, which must run nothing that an agent could have written. */
export interface IsolatedHookLaunch extends Pick<HookLaunch, 'argv' | 'timeoutMs' | 'payload'> {
  /** The folders in which the run's agents work. */
  readonly workspaces: readonly string[];
  /** Its output is discarded, and it does not keep the runner from exiting. */
  readonly inBackground?: boolean;
}

/** All the I/O that the runner's logic does, so that the simulation can replace it. */
export interface RunnerPorts {
  readonly clock: Clock;
  readonly entropy: Entropy;
  readonly log: Log;
  readonly supervisor: Pick<SupervisorApi, 'facts'>;
  /** How many agents the runner may host at once, or null for any number. */
  readonly capacity: number | null;
  /** The environment of agents and hooks whose manifest has none. */
  readonly environment: LaunchSpec['env'];
  readonly ledgers: Ledgers;
  readonly spawn: Spawn;
  readonly adopter: Adopter;
  /** Undefined for a runner that nobody can take over from. */
  readonly notesOf?: ((runId: string) => Notes) | undefined;
  readonly workspaces: Workspaces;
  /** Absent if no snapshots are taken. */
  readonly trees?: WorkingTrees | undefined;
  /** The tools of `belay mcp`. */
  readonly toolGroups?: readonly ToolGroup[];
  /** The nonces of the submitted plans that await the supervisor's reply. */
  readonly submitting?: ReadonlySet<string>;
  /** Never rejects. */
  readonly runHook: (hook: HookLaunch) => Promise<HookResult>;
  /** Never rejects. */
  readonly runIsolatedHook: (hook: IsolatedHookLaunch) => Promise<HookResult>;
  /** Never throws, since a recording must not stop an agent. */
  readonly record: (request: RecordingRequest) => Recorder;
  /** Throws an error that names the cause if the program or its folder is missing. */
  readonly checkLaunch: (spec: LaunchSpec) => void;
  /** Rejects with a refusal that names the cause and the fix if this launch cannot be confined. */
  readonly checkSandbox: (spec: LaunchSpec) => Promise<void>;
  readonly projectOf: (folder: string) => Project;
  readonly resolvePaths: (paths: readonly string[], spec: LaunchSpec) => ResolvedPaths;
}
