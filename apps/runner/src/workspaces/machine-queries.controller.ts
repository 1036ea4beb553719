import { existsSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { hostname } from 'node:os';
import { Controller, Inject } from '@nestjs/common';
import { MessagePattern, Payload } from '@nestjs/microservices';
import { locateRecording, localFiles, patchFile, type RunFileLocations } from '#archive/local-files';
import { findRepositoryConfig } from '#config/config-file';
import type { Page } from '#contracts/messages/projector';
import {
  FolderQuery,
  LedgerQuery,
  OfTasks,
  PathsQuery,
  RecordingQuery,
  type RunnerHostApi,
  WorkplaceQuery,
} from '#contracts/messages/runner-host';
import { PAGE_ITEMS_MAX } from '#domain/limits';
import type { RunnerView } from '#domain/placement';
import type { LedgerEntry } from '#domain/run/model/ledger';
import type { PlanWorkspaces } from './plan-workspaces.js';
import { projectOf } from './project.js';
import { resolvePaths } from './resolve-paths.js';

const PIECE_BYTES = 384 * 1024;

export const MACHINE = Symbol('Machine');

export interface Machine {
  readonly describe: () => Omit<RunnerView, 'machine' | 'cwd'>;
  readonly locations: RunFileLocations;
  readonly workspaces: PlanWorkspaces;
}

/** Answers read-only queries about the runner's machine, whose disk no other service can read. */
@Controller()
export class MachineQueriesController implements RunnerHostApi {
  private readonly cwd = process.cwd();

  constructor(@Inject(MACHINE) private readonly machine: Machine) {}

  @MessagePattern('describe')
  describe(): Promise<RunnerView> {
    return Promise.resolve({ ...this.machine.describe(), machine: hostname(), cwd: this.cwd });
  }

  @MessagePattern('repositoryConfig')
  repositoryConfig(@Payload() { cwd }: FolderQuery) {
    const project = projectOf(cwd, this.machine.describe().runnerId);
    return Promise.resolve({ file: findRepositoryConfig(cwd) ?? null, project });
  }

  @MessagePattern('paths')
  paths(@Payload() { cwd, paths }: PathsQuery) {
    return Promise.resolve(resolvePaths(paths, { cwd, env: process.env }));
  }

  @MessagePattern('workplace')
  workplace(@Payload() query: WorkplaceQuery) {
    return this.machine.workspaces.inspect(query);
  }

  @MessagePattern('lastWords')
  lastWords(@Payload() query: OfTasks) {
    return this.machine.workspaces.lastWords(query);
  }

  @MessagePattern('recording')
  async recording(@Payload() { runId, name, from }: RecordingQuery) {
    const found = locateRecording(this.machine.locations, runId, name);
    return 'absent' in found ? found : pieceOf(found.file, from);
  }

  @MessagePattern('patch')
  async patch(@Payload() { runId, name, from }: RecordingQuery) {
    const file = patchFile(this.machine.locations, runId, name);
    return existsSync(file) ? pieceOf(file, from) : { absent: 'missing' as const };
  }

  @MessagePattern('ledger')
  async ledger(@Payload() { runId, deliveryId, from }: LedgerQuery): Promise<Page<LedgerEntry>> {
    const items: LedgerEntry[] = [];
    let skipped = 0;
    for await (const entry of localFiles(this.machine.locations, runId).ledger(deliveryId)) {
      if (items.length === 2 * PAGE_ITEMS_MAX) return { items, next: from + items.length };
      if (skipped++ >= from) items.push(entry);
    }
    return { items, next: null };
  }
}

async function pieceOf(path: string, from: number): Promise<{ base64: string }> {
  const file = await open(path);
  const { buffer, bytesRead } = await file
    .read(Buffer.alloc(PIECE_BYTES), { position: from })
    .finally(() => file.close());
  return { base64: buffer.toString('base64', 0, bytesRead) };
}
