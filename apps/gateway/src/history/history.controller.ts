import { pipeline } from 'node:stream/promises';
import { Controller, Get, Param, Query, Res } from '@nestjs/common';
import type { Response } from 'express';
import { exportLines } from '#archive/export-lines';
import { type Case, investigate } from '#archive/investigation';
import { lastSeqInLedger } from '#archive/ledger-entries';
import { type Story, storyOf } from '#archive/story';
import { type Report, verifyRun } from '#archive/verify-run';
import type { EventsPage } from '#contracts/messages/projector';
import { runOf } from '#domain/ids';
import { Refusal } from '#domain/refusals';
import { AllowedFor } from '../auth/auth.decorator.js';
import { JsonStream } from './json-stream.js';
import { pacedStream } from './paced-stream.js';
import { remoteArchive } from './remote-archive.js';
import { BackendService } from '../shared/backend.service.js';
import { GatewayConfig } from '../shared/gateway-config.js';

@Controller('api')
export class HistoryController {
  constructor(
    private readonly backend: BackendService,
    private readonly config: GatewayConfig,
  ) {}

  /** A page of a run's events, from a `seq` on. */
  @Get('runs/:run/events')
  @AllowedFor('terminals')
  async events(@Param('run') run: string, @Query('from') from?: string): Promise<EventsPage> {
    return this.backend.projector.events({ runId: await this.backend.runId(run), from: Number(from ?? 1) });
  }

  /** A run's timeline and recordings, to be played together. */
  @Get('runs/:run/replay')
  @AllowedFor('terminals')
  async replay(@Param('run') run: string): Promise<JsonStream<Story>> {
    return new JsonStream(await storyOf(await remoteArchive(this.backend, run)));
  }

  /** Checks a run's chain, rules, seal and recordings. */
  @Get('runs/:run/verify')
  @AllowedFor('viewers')
  async verify(@Param('run') run: string): Promise<Report> {
    const value = this.config.sealKey();
    const key = value === undefined ? undefined : ({ value, required: 'if_sealed' } as const);
    return verifyRun(await remoteArchive(this.backend, run), { key }, () => undefined);
  }

  /** Each delivery of a run that was ever uncertain, with its evidence. */
  @Get('runs/:run/forensics')
  @AllowedFor('terminals')
  async forensics(@Param('run') run: string): Promise<Case[]> {
    return (await investigate(await remoteArchive(this.backend, run))).cases;
  }

  /** What is known of one delivery. */
  @Get('deliveries/:id')
  @AllowedFor('terminals')
  async delivery(@Param('id') id: string): Promise<Case> {
    const runId = runOf(id);
    const [found] = runId ? (await investigate(await remoteArchive(this.backend, runId), id)).cases : [];
    if (!found) throw new Refusal('delivery_unknown', 'There is no delivery with that id.');
    return found;
  }

  /**
   * A run with its recordings as one file.
   * @produces application/jsonl
   */
  @Get('runs/:run/export')
  @AllowedFor('terminals')
  async export(@Param('run') run: string, @Res() response: Response): Promise<void> {
    const archive = await remoteArchive(this.backend, run);
    // A runner that is down is better refused than found out in mid-file.
    await lastSeqInLedger(archive);
    response.attachment(`${archive.runId}.belay`).type('application/jsonl');
    // A failure breaks the connection, and the file then lacks the last line by which a reader knows it whole.
    await pipeline(
      pacedStream(exportLines(archive, { wrote: () => undefined, warn: () => undefined })),
      response,
    ).catch(() => undefined);
  }
}
