import { IsInt, IsOptional, IsString, Matches, Min } from 'class-validator';
import type { RunnerView } from '#domain/placement';
import type { Project } from '#domain/policy/remembered-rule';
import type { ResolvedPaths } from '#domain/question';
import type { LastWords } from '#domain/run/plans/last-words';
import { TASK_ID } from '#domain/run/plans/validate-task';
import type { LedgerEntry } from '#domain/run/model/ledger';
import { Holds, IsAbsolutePath } from '../validation/checks.js';
import type { Page } from './projector.js';
import { runnerService } from './runner.js';
import type { Service } from './service.js';
import { OfRun } from './common.js';

export class FolderQuery {
  @IsAbsolutePath() readonly cwd!: string;
}

export class PathsQuery extends FolderQuery {
  @IsString({ each: true }) readonly paths!: readonly string[];
}

export class OfTasks extends OfRun {
  @Matches(TASK_ID, { each: true }) readonly taskIds!: readonly string[];
}

export class EarlierRun extends OfTasks {
  @IsOptional() @IsAbsolutePath() readonly tree!: string | null;
}

export class WorkplaceQuery extends FolderQuery {
  @IsOptional() @Holds(EarlierRun) readonly earlier?: EarlierRun | undefined;
}

export interface Repository {
  readonly checkout: string;
  /** The folder's path inside the checkout: empty, or beginning with a slash. */
  readonly inside: string;
  readonly base: string;
  readonly isDirty: boolean;
}

/** What a runner's machine offers a plan that is to start in a given folder. */
export interface Workplace {
  readonly cpus: number;
  /** The folder's git repository, or a sentence that says why it has no usable one. */
  readonly repository: Repository | string;
  /** An unused path for a worktree. */
  readonly newTree: string;
  /** Absent from a runner of release 0.1.0. */
  readonly makesBranches?: true;
  readonly earlierTreeStands: boolean;
  /** The tasks whose output is still there. */
  readonly earlierOutputs: readonly string[];
}

export class RecordingQuery extends OfRun {
  @IsString() readonly name!: string;
  /** The offset to read from, in bytes. */
  @IsInt() @Min(0) readonly from!: number;
}

export class LedgerQuery extends OfRun {
  @IsOptional() @IsString() readonly deliveryId?: string | undefined;
  @IsInt() @Min(0) readonly from!: number;
}

/** Read-only queries about a runner's machine and files, which no other service can reach. */
export interface RunnerHostApi {
  describe(query: object): Promise<RunnerView>;
  /** The config that came with the repository in a folder, and the folder's project, which release 0.1.0 leaves out. */
  repositoryConfig(
    query: FolderQuery,
  ): Promise<{ readonly file: { readonly path: string; readonly text: string } | null; readonly project?: Project }>;
  /** Where paths lead from a folder, with `~` as the runner's home. */
  paths(query: PathsQuery): Promise<ResolvedPaths>;
  workplace(query: WorkplaceQuery): Promise<Workplace>;
  lastWords(query: OfTasks): Promise<LastWords[]>;
  /** One piece of a recording's file. It is empty at the end of the file. */
  recording(query: RecordingQuery): Promise<{ readonly base64: string } | { readonly absent: 'expired' | 'missing' }>;
  /** One piece of the patch whose hash is `name`, likewise. */
  patch(query: RecordingQuery): Promise<{ readonly base64: string } | { readonly absent: 'missing' }>;
  ledger(query: LedgerQuery): Promise<Page<LedgerEntry>>;
}

export function runnerHostService(runnerId: string): Service<RunnerHostApi> {
  const { address, unavailable } = runnerService(runnerId);
  return {
    address,
    unavailable,
    timeoutsMs: {
      describe: 4000,
      repositoryConfig: 4000,
      paths: 4000,
      workplace: 15_000,
      lastWords: 5000,
      recording: 5000,
      patch: 5000,
      ledger: 8000,
    },
  };
}
