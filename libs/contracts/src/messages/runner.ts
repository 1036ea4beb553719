import { IsArray, IsBoolean, IsIn, IsInt, IsObject, IsOptional, IsString, MaxLength, Min } from 'class-validator';
import type { AdvisoryCall, GateRequest, HookCall } from '#domain/run/model/hook';
import { type Exit, type Stream, STREAMS, type TerminalSize } from '#domain/launch';
import { KEYS_CHARS_MAX } from '#domain/limits';
import type { Dependency } from '#domain/run/plans/briefing';
import type { CommitRequest } from '#domain/run/model/plan-branch';
import type { PlanRecord } from '#domain/run/model/plan';
import type { Answer, ShownQuestion } from '#domain/question';
import type { ShownChanges } from '#domain/redaction/show-changes';
import type { Hosted } from '#domain/run/model/commands';
import type { Finding } from '#domain/run/model/finding';
import type { LedgerIdentity } from '#domain/run/model/ledger';
import type { NotWrittenReason } from '#domain/reasons';
import type { ChainEnd } from '#journal';
import { Holds } from '../validation/checks.js';
import type { Service } from './service.js';
import { ActorDto, LaunchManifest, OfAgent, OfRun, SizeDto } from './common.js';
import type { Denial } from '#domain/run/deliveries/denial';

export class PrepareOrder extends OfRun {
  /** The manifest. Released services know the field by this name, though it has nothing to do with plans of tasks. */
  @Holds(LaunchManifest) readonly plan!: LaunchManifest;
}

export class ProcessOrder extends OfAgent {
  @IsString() readonly hosting!: string;
  @IsInt() @Min(1) readonly process!: number;
  @IsInt() @Min(1) readonly epoch!: number;
}

export class WorkspaceOrder extends OfRun {
  @IsObject() readonly plan!: Omit<PlanRecord, 'outputs'>;
  /** False when the plan resumes in the worktree of an earlier run. */
  @IsBoolean() readonly isNewTree!: boolean;
}

export class LaunchOrder extends ProcessOrder {
  /** For a task: the dependencies whose output it is given. */
  @IsArray() readonly informants!: readonly Dependency[];
  /** Only ever true or absent. A runner that does not know it refuses the order, and so launches nothing. */
  @IsOptional() @IsBoolean() readonly requireGate?: boolean;
  /** Likewise. The task's model was refused, so none is named. */
  @IsOptional() @IsBoolean() readonly onDefaultModel?: boolean;
}

export class KeepOutputOrder extends ProcessOrder {
  @IsBoolean() readonly isComplete!: boolean;
}

export class CommitOrder extends OfRun {
  @IsString() readonly hosting!: string;
  @IsObject() readonly request!: CommitRequest;
}

export class SubmissionQuery extends OfRun {
  @IsString() readonly nonce!: string;
}

export class HookOrder extends OfRun {
  @IsString() readonly hosting!: string;
  @IsInt() @Min(1) readonly number!: number;
  @IsObject() readonly call!: HookCall;
}

export class GateHooksOrder extends ProcessOrder {
  @IsObject() readonly request!: GateRequest;
}

export class AdvisoryHookOrder extends OfRun {
  /** Different for each order of a run, so that one which arrives twice runs once. */
  @IsString() readonly id!: string;
  @IsObject() readonly call!: AdvisoryCall;
}

export class StopOrder extends ProcessOrder {
  /** Set when the journal has failed. The runner then reports the stop, so that it is journaled later. */
  @IsOptional() @Holds(ActorDto) readonly unjournaledBy?: ActorDto;
  @IsOptional() @IsBoolean() readonly endsRun?: boolean;
}

export class Inquiry extends ProcessOrder {
  @IsString() readonly deliveryId!: string;
  /** The `seq` of the event that allows the delivery, by which the runner tells a new delivery from an old one. */
  @IsInt() @Min(1) readonly seq!: number;
  @IsObject() readonly ledger!: LedgerIdentity;
}

export class WriteOrder extends Inquiry {
  /** Counts the writes and keys sent in this epoch, so that the runner can refuse one that was overtaken. */
  @IsInt() @Min(1) readonly turn!: number;
  @IsObject() readonly input!:
    | { readonly promptId: string; readonly answer: Answer; readonly byPolicy: boolean; readonly denial?: Denial }
    | { readonly promptId: null; readonly line: string };
}

export class KeysOrder extends ProcessOrder {
  @IsInt() @Min(1) readonly turn!: number;
  @Holds(ActorDto) readonly actor!: ActorDto;
  @MaxLength(KEYS_CHARS_MAX) readonly keys!: string;
  @IsInt() readonly expiresAt!: number;
  @IsBoolean() readonly chatting!: boolean;
  @IsOptional() @IsString() readonly knownPromptId!: string | null;
}

export class OfPrompt extends OfAgent {
  @IsString() readonly promptId!: string;
}

export class ResizeOrder extends OfAgent {
  @Holds(SizeDto) readonly size!: SizeDto;
}

/** A supervisor's statement that it has a run, and in which epoch. */
export interface Claim {
  readonly runId: string;
  readonly epoch: number;
  /** When the run's journal failed. The runner remembers it for the next supervisor, since the journal cannot. */
  readonly outageAt: number | null;
  /** When this grows, the runner forgets which connections were allowed and denied. */
  readonly policyReloads?: number;
  /** The run's last event on disk. Left out until the supervisor has checked its journal against the runner's last. */
  readonly head?: ChainEnd | undefined;
}

export class CensusRequest {
  @IsArray() readonly claims!: readonly Claim[];
}

/** How far a run's journal once reached, as its runner has seen it. */
export interface LastSeen {
  readonly head?: ChainEnd | undefined;
  /** The `seq` of the latest delivery. */
  readonly deliverySeq?: number | undefined;
}

export interface CensusEntry extends Claim, LastSeen {
  readonly hosting: string;
  /** How long no supervisor has claimed the run. */
  readonly unclaimedMs: number;
}

export class DrawingPlace {
  @IsInt() readonly id!: number;
  @IsInt() @Min(0) readonly at!: number;
}

/** A reader who may type. What it says rides on `output`, for which a gateway's NATS user already has the right. */
export class TerminalReader {
  @IsString() readonly connection!: string;
  /** It is a person's own terminal, which gets the output unfiltered and answers the program's queries. */
  @IsOptional() @IsIn(['launcher', 'holder']) readonly direct?: 'launcher' | 'holder' | undefined;
  /** Continues a program that is suspended. */
  @IsOptional() @IsBoolean() readonly wakes?: boolean;
  /** What a direct terminal has said by itself. Any key in it is dropped. */
  @IsOptional() @IsString() readonly reports?: string;
  @IsOptional() @IsBoolean() readonly leaves?: boolean;
}

export class OutputRequest extends OfAgent {
  /** The offset to read from. Without one, or when that is gone, the reply draws the screen afresh. */
  @IsOptional() @IsInt() @Min(0) readonly from!: number | null;
  /** True for the terminal that launched the run. The agent is slowed down rather than let that reader miss output. */
  @IsBoolean() readonly follower!: boolean;
  /** The number of the last process whose exit the reader already knows of. */
  @IsInt() @Min(0) readonly knownExit!: number;
  /** Reads nothing, and only says that the reader is still there. */
  @IsOptional() @IsBoolean() readonly renewOnly?: boolean;
  /** Reads this stream in place of the terminal. `redrawn` then says that some of it is gone. */
  @IsOptional() @IsIn(STREAMS) readonly stream?: Stream;
  /** The `more` of the last reply. If that drawing is gone, the reply starts a new one. */
  @IsOptional() @Holds(DrawingPlace) readonly more?: DrawingPlace;
  @IsOptional() @Holds(TerminalReader) readonly reader?: TerminalReader;
}

export class StdinOrder extends OfAgent {
  /** How many bytes come before these. A piece that is not the next is ignored. */
  @IsInt() @Min(0) readonly offset!: number;
  @IsString() readonly base64!: string;
  /** The end of the file follows. */
  @IsBoolean() readonly end!: boolean;
}

export interface StdinTaken {
  /** Where the next piece begins. */
  readonly offset: number;
  /** No more is taken: the file has ended, or the agent reads no further. */
  readonly closed: boolean;
}

export interface Output {
  readonly base64: string;
  /** Where the next read begins. */
  readonly offset: number;
  readonly redrawn: boolean;
  /** Set while this is only a piece of a drawing. Send it back to get the next. */
  readonly more?: DrawingPlace;
  readonly size: TerminalSize;
  /** The reader's own Ctrl-Z has suspended the program. It is said once. */
  readonly suspended?: true;
  /** Set once the latest process is gone and all its output was read. */
  readonly exit: (Exit & { readonly process: number }) | null;
}

/** What is shown of an open prompt, and never journaled. */
export interface RequestDetails {
  /** What an edit or a write would change, redacted, if the agent has reported that. */
  readonly changes?: ShownChanges | undefined;
  /** The question that asks for a credential, redacted. */
  readonly asks?: string | undefined;
}

export type WholeRequest = ShownQuestion & RequestDetails;

export interface RunnerApi {
  /** Takes launch specs, and checks that their programs and folders exist. */
  prepare(order: PrepareOrder): Promise<Hosted>;
  /** Makes a plan's worktree, and the folder for its outputs, whose path it gives. */
  furnish(order: WorkspaceOrder): Promise<string>;
  launch(order: LaunchOrder): Promise<void>;
  /** Writes an ended task's output to its file, and reports that as a fact. */
  keepOutput(order: KeepOutputOrder): Promise<void>;
  /** Puts a plan's work on a branch, once however often the order is repeated, and reports that as a fact. */
  commitWork(order: CommitOrder): Promise<void>;
  /** Whether this runner has sent the plan with this nonce, and still waits for the reply. */
  isSubmitting(query: SubmissionQuery): Promise<boolean>;
  /** Runs a hook once, however often the order is repeated, and reports its result as a fact. */
  runHook(order: HookOrder): Promise<void>;
  /** Returns at once. The result follows as a fact. */
  runGateHooks(order: GateHooksOrder): Promise<void>;
  runAdvisoryHook(order: AdvisoryHookOrder): Promise<void>;
  /** Resolves to whether the process is gone. */
  stop(order: StopOrder): Promise<boolean>;
  write(order: WriteOrder): Promise<Finding>;
  /** What became of a delivery. If the runner has not seen it, it also promises never to write it. */
  inquire(inquiry: Inquiry): Promise<Finding>;
  type(order: KeysOrder): Promise<NotWrittenReason | 'written'>;
  resize(order: ResizeOrder): Promise<void>;
  /** Takes a supervisor's claims, and lists the runs that are hosted. */
  census(request: CensusRequest): Promise<readonly CensusEntry[]>;
  /** Forgets a run, unless one of its agents is alive. */
  release(run: OfRun): Promise<void>;
  /** Stops the agents of a run that has ended without them, and forgets it. */
  evict(run: OfRun): Promise<void>;
  /** What the ledger shows of a run, which need not be hosted. */
  lastSeen(run: OfRun): Promise<LastSeen>;
  /** The agent's output from an offset. It waits a moment if there is nothing new. */
  output(request: OutputRequest): Promise<Output>;
  /** A piece of a headless agent's stdin. It waits a moment if the pipe is full. */
  stdin(order: StdinOrder): Promise<StdinTaken>;
  /** The screen as redacted text. */
  screen(agent: OfAgent): Promise<string>;
  /** All that an open prompt asks, redacted. Null if it has closed, or is too large for one message. */
  request(prompt: OfPrompt): Promise<WholeRequest | null>;
}

export function runnerService(runnerId: string): Service<RunnerApi> {
  return {
    address: `runner.${runnerId}`,
    unavailable: 'runner_unavailable',
    timeoutsMs: {
      prepare: 8000,
      furnish: 30_000,
      launch: 3000,
      keepOutput: 3000,
      commitWork: 3000,
      isSubmitting: 3000,
      runHook: 3000,
      runGateHooks: 3000,
      runAdvisoryHook: 3000,
      stop: 7000,
      // Above the runner's own deadlines, and well below the ten seconds in which a write must be reported as uncertain.
      write: 6000,
      inquire: 2000,
      type: 4000,
      resize: 2000,
      census: 1500,
      release: 2000,
      evict: 7000,
      lastSeen: 5000,
      output: 4000,
      stdin: 4000,
      screen: 2000,
      request: 4000,
    },
  };
}
