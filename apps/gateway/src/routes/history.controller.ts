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
import { For } from '../auth/allow.js';
import { JsonStream } from './json-stream.js';
import { pacedStream } from './paced-stream.js';
import { remoteArchive } from './remote-archive.js';
import { Services } from '../services.js';
import { GatewayConfig } from '../gateway-config.js';

@Controller('api')
export class HistoryController {
  constructor(
    private readonly services: Services,
    private readonly site: GatewayConfig,
  ) {}

  /** A page of a run's events, from a `seq` on. */
  @Get('runs/:run/events')
  @For('terminals')
  async events(@Param('run') run: string, @Query('from') from?: string): Promise<EventsPage> {
    return this.services.projector.events({ runId: await this.services.runId(run), from: Number(from ?? 1) });
  }

  /** A run's timeline and recordings, to be played together. */
  @Get('runs/:run/replay')
  @For('terminals')
  async replay(@Param('run') run: string): Promise<JsonStream<Story>> {
    return new JsonStream(await storyOf(await remoteArchive(this.services, run)));
  }

  /** Checks a run's chain, rules, seal and recordings. */
  @Get('runs/:run/verify')
  @For('viewers')
  async verify(@Param('run') run: string): Promise<Report> {
    const value = this.site.sealKey();
    const key = value === undefined ? undefined : ({ value, required: 'if_sealed' } as const);
    return verifyRun(await remoteArchive(this.services, run), { key }, () => undefined);
  }

  /** Each delivery of a run that was ever uncertain, with its evidence. */
  @Get('runs/:run/forensics')
  @For('terminals')
  async forensics(@Param('run') run: string): Promise<Case[]> {
    return (await investigate(await remoteArchive(this.services, run))).cases;
  }

  /** What is known of one delivery. */
  @Get('deliveries/:id')
  @For('terminals')
  async delivery(@Param('id') id: string): Promise<Case> {
    const runId = runOf(id);
    const [found] = runId ? (await investigate(await remoteArchive(this.services, runId), id)).cases : [];
    if (!found) throw new Refusal('delivery_unknown', 'There is no delivery with that id.');
    return found;
  }

  /**
   * A run with its recordings as one file.
   * @produces application/jsonl
   */
  @Get('runs/:run/export')
  @For('terminals')
  async export(@Param('run') run: string, @Res() response: Response): Promise<void> {
    const archive = await remoteArchive(this.services, run);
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
