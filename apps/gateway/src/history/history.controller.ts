import { pipeline } from 'node:stream/promises';
import { Controller, Get, Inject, Param, Query, Res } from '@nestjs/common';
import type { Response } from 'express';
import { changesOf } from '#archive/changes';
import { exportLines } from '#archive/export-lines';
import { investigate } from '#archive/investigation';
import { lastSeqInLedger } from '#archive/ledger-entries';
import { segmentsOf, storyOf } from '#archive/story';
import { verifyRun } from '#archive/verify-run';
import {
  IdParams,
  ListEventsQuery,
  RecordingParams,
  ReplayQuery,
  RunParams,
  SearchActionsQuery,
  SegmentQuery,
} from '#contracts/api/parameters';
import { runOf } from '#domain/ids';
import { Refusal } from '#domain/refusals';
import { logFailure } from '#platform/retry';
import { AllowedFor, CurrentUser } from '../auth/auth.decorator.js';
import type { Caller } from '../auth/caller.js';
import { BackendService } from '../shared/backend.service.js';
import { GATEWAY_OPTIONS, type GatewayOptions } from '../shared/gateway-options.js';
import { Operation } from '../shared/operation.decorator.js';
import { ActionsService } from './actions.service.js';
import { JsonStream } from './json-stream.js';
import { pacedStream } from './paced-stream.js';
import { remoteArchive } from './remote-archive.js';

@Controller('api')
export class HistoryController {
  constructor(
    private readonly backend: BackendService,
    private readonly runActions: ActionsService,
    @Inject(GATEWAY_OPTIONS) private readonly options: GatewayOptions,
  ) {}

  @Get('actions')
  @AllowedFor('terminals')
  @Operation('history_search', 'What agents did or tried in all runs: a page of those that pass every filter.')
  search(@Query() query: SearchActionsQuery) {
    return this.backend.projector.searchActions(query);
  }

  @Get('runs/:run/events')
  @AllowedFor('terminals')
  @Operation('history_events', "A page of a run's events, from a `seq` on.")
  async events(@Param() { run }: RunParams, @Query() { from }: ListEventsQuery) {
    return this.backend.projector.events({ runId: await this.backend.runId(run), from });
  }

  @Get('runs/:run/actions')
  @AllowedFor('terminals')
  @Operation('history_actions', "What a run's agents did or tried: a page of those that changed from a `seq` on.")
  async actions(@Param() { run }: RunParams, @Query() { from }: ListEventsQuery) {
    return new JsonStream(await this.runActions.page(run, from));
  }

  @Get('runs/:run/replay')
  @AllowedFor('terminals')
  @Operation('history_replay', "A run's timeline and recordings, to be played together.")
  async replay(@Param() { run }: RunParams, @Query() { inlineBytes }: ReplayQuery) {
    return new JsonStream(await storyOf(await remoteArchive(this.backend, run), inlineBytes));
  }

  @Get('runs/:run/recordings/:name')
  @AllowedFor('terminals')
  @Operation('history_segment', 'One segment of a recording, which plays by itself.')
  async segment(@Param() { run, name }: RecordingParams, @Query() { segment }: SegmentQuery) {
    const read = await segmentsOf(await remoteArchive(this.backend, run));
    return new JsonStream(await read(name, segment));
  }

  @Get('runs/:run/diff')
  @AllowedFor('terminals')
  @Operation('history_diff', "What changed in a run's repositories, file by file, up to their latest snapshots.")
  async diff(@Param() { run }: RunParams) {
    return new JsonStream(await changesOf(await remoteArchive(this.backend, run)));
  }

  @Get('runs/:run/verify')
  @AllowedFor('viewers')
  @Operation('history_verify', "Checks a run's chain, rules, seal and recordings.")
  async verify(@Param() { run }: RunParams) {
    const value = this.options.sealKey();
    const key = value === undefined ? undefined : ({ value, required: 'if_sealed' } as const);
    return verifyRun(await remoteArchive(this.backend, run), { key }, () => undefined);
  }

  @Get('runs/:run/forensics')
  @AllowedFor('terminals')
  @Operation('history_forensics', 'Each delivery of a run that was ever uncertain, with its evidence.')
  async forensics(@Param() { run }: RunParams) {
    return (await investigate(await remoteArchive(this.backend, run))).cases;
  }

  @Get('deliveries/:id')
  @AllowedFor('terminals')
  @Operation('history_delivery', 'What is known of one delivery.')
  async delivery(@Param() { id }: IdParams) {
    const runId = runOf(id);
    const [found] = runId ? (await investigate(await remoteArchive(this.backend, runId), id)).cases : [];
    if (!found) throw new Refusal('delivery_unknown', 'There is no delivery with that id.');
    return found;
  }

  @Get('runs/:run/export')
  @AllowedFor('terminals')
  @Operation('history_export', 'A run with its recordings as one file.', 'application/jsonl')
  async export(
    @CurrentUser() { actor }: Caller,
    @Param() { run }: RunParams,
    @Res() response: Response,
  ): Promise<undefined> {
    const archive = await remoteArchive(this.backend, run);
    // Calls the runner before the first byte is sent, so that one that is down gives a refusal and not half a file.
    await lastSeqInLedger(archive);
    try {
      this.options.exported({ action: 'exported', runId: archive.runId, by: actor.name, to: 'http' });
    } catch (error) {
      // A full disk is a reason to export, so the log has to do.
      this.backend.log.error('An export was not recorded', error, { runId: archive.runId, by: actor.name });
    }
    response.attachment(`${archive.runId}.belay`).type('application/jsonl');
    const lines = exportLines(archive, { wrote: () => undefined, warn: () => undefined });
    // A failure breaks the connection, so the file lacks its last line, and a reader sees that it is incomplete.
    await pipeline(pacedStream(lines), response).catch(logFailure(this.backend.log, 'Sending an export'));
  }
}
