import { open } from 'node:fs/promises';
import { hostname } from 'node:os';
import { locateRecording, localFiles, type RunFileLocations } from '#archive/local-files';
import { findRepositoryConfig } from '#config/config-file';
import { PAGE_ITEMS_MAX, type Page } from '#contracts/messages/projector';
import type {
  FolderQuery,
  LedgerQuery,
  RecordingQuery,
  RunnerHostApi,
  WorkplaceQuery,
} from '#contracts/messages/runner-host';
import type { RunnerView } from '#domain/placement';
import type { LedgerEntry } from '#domain/run/model/ledger';
import type { PlanWorkspaces } from './plan-workspaces.js';

const PIECE_BYTES = 384 * 1024;

/** Answers read-only queries about the runner's machine, whose disk no other service can read. */
export class MachineQueries implements RunnerHostApi {
  private readonly cwd = process.cwd();

  constructor(
    private readonly self: Pick<RunnerView, 'runnerId' | 'labels' | 'capacity'>,
    private readonly runner: { readonly agentCount: number },
    private readonly locations: RunFileLocations,
    private readonly workspaces: PlanWorkspaces,
  ) {}

  describe(): Promise<RunnerView> {
    return Promise.resolve({ ...this.self, machine: hostname(), cwd: this.cwd, agents: this.runner.agentCount });
  }

  repositoryConfig({ cwd }: FolderQuery) {
    return Promise.resolve({ file: findRepositoryConfig(cwd) ?? null });
  }

  workplace(query: WorkplaceQuery) {
    return this.workspaces.inspect(query);
  }

  async recording({ runId, name, from }: RecordingQuery) {
    const found = locateRecording(this.locations, runId, name);
    if ('absent' in found) return found;
    const file = await open(found.file);
    const { buffer, bytesRead } = await file
      .read(Buffer.alloc(PIECE_BYTES), { position: from })
      .finally(() => file.close());
    return { base64: buffer.toString('base64', 0, bytesRead) };
  }

  async ledger({ runId, deliveryId, from }: LedgerQuery): Promise<Page<LedgerEntry>> {
    const items: LedgerEntry[] = [];
    let skipped = 0;
    for await (const entry of localFiles(this.locations, runId).ledger(deliveryId)) {
      if (items.length === 2 * PAGE_ITEMS_MAX) return { items, next: from + items.length };
      if (skipped++ >= from) items.push(entry);
    }
    return { items, next: null };
  }
}
