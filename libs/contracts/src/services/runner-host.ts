import { IsInt, IsOptional, IsString, Min } from 'class-validator';
import type { RunnerView } from '#domain/placement';
import type { LedgerEntry } from '#domain/writes/ledger';
import { IsAbsolutePath } from '../validation.js';
import type { Page } from './projector.js';
import { runnerService } from './runner.js';
import type { Service } from './service.js';
import { OfRun } from './shapes.js';

export class FolderQuery {
  @IsAbsolutePath() readonly cwd!: string;
}

export class RecordingQuery extends OfRun {
  @IsString() readonly name!: string;
  /** In bytes. */
  @IsInt() @Min(0) readonly from!: number;
}

export class LedgerQuery extends OfRun {
  @IsOptional() @IsString() readonly deliveryId?: string | undefined;
  @IsInt() @Min(0) readonly from!: number;
}

/** What only a runner can tell of its machine. None of it changes anything. */
export interface RunnerHostApi {
  describe(query: object): Promise<RunnerView>;
  /** The config that came with the repository in a folder. */
  repositoryConfig(
    query: FolderQuery,
  ): Promise<{ readonly file: { readonly path: string; readonly text: string } | null }>;
  /** The piece past the end is empty. */
  recording(query: RecordingQuery): Promise<{ readonly base64: string } | { readonly absent: 'expired' | 'missing' }>;
  ledger(query: LedgerQuery): Promise<Page<LedgerEntry>>;
}

export function runnerHostService(runnerId: string): Service<RunnerHostApi> {
  const { address, unavailable } = runnerService(runnerId);
  return {
    address,
    unavailable,
    timeoutsMs: { describe: 4000, repositoryConfig: 4000, recording: 5000, ledger: 8000 },
  };
}
