import { Body, Controller, Get, HttpCode, Param, Post, Query } from '@nestjs/common';
import { LaunchBody, type Launched, PolicyBody, type Reloaded } from '#contracts/api/http';
import { ListRunsQuery, RunParams } from '#contracts/api/parameters';
import type { RunStatus } from '#contracts/messages/projector';
import type { Receipt } from '#contracts/messages/supervisor';
import type { RunView } from '#domain/projections/views/views';
import { AllowedFor, CurrentUser } from '../auth/auth.decorator.js';
import type { Caller } from '../auth/caller.js';
import { agentsSeenBy } from '../auth/visibility.js';
import { LaunchService } from './launch.service.js';
import { BackendService } from '../shared/backend.service.js';
import { Operation } from '../shared/operation.decorator.js';

@Controller('api/runs')
export class RunsController {
  constructor(
    private readonly backend: BackendService,
    private readonly launches: LaunchService,
  ) {}

  @Get()
  @AllowedFor('viewers')
  @Operation('runs_list', 'Lists runs, newest first.')
  list(@Query() { limit }: ListRunsQuery): Promise<readonly RunView[]> {
    return this.backend.projector.runs({ limit });
  }

  @Post()
  @AllowedFor('operators')
  @Operation('runs_launch', 'Starts a command, or the agents of the config that is sent, as a new run.')
  launch(@CurrentUser() caller: Caller, @Body() body: LaunchBody): Promise<Launched> {
    return this.launches.launch(caller, body);
  }

  @Get(':run')
  @AllowedFor('viewers')
  @Operation('runs_status', 'One run with its agents.')
  async status(@CurrentUser() caller: Caller, @Param() { run }: RunParams): Promise<RunStatus> {
    const status = await this.backend.projector.status({ run });
    return { ...status, agents: agentsSeenBy(caller, status.agents) };
  }

  @Post(':run/end')
  @HttpCode(200)
  @AllowedFor('operators')
  @Operation('runs_end', "Stops a run's agents, and ends it.")
  end(@CurrentUser() { actor }: Caller, @Param() { run }: RunParams): Promise<Receipt> {
    return this.backend.command(run, { type: 'End', actor });
  }

  @Post(':run/thaw')
  @HttpCode(200)
  @AllowedFor('operators')
  @Operation('runs_thaw', 'Lifts the freeze of a run whose journal had failed.')
  thaw(@CurrentUser() { actor }: Caller, @Param() { run }: RunParams): Promise<Receipt> {
    return this.backend.command(run, { type: 'Thaw', actor });
  }

  @Post(':run/policy')
  @HttpCode(200)
  @AllowedFor('owner')
  @Operation('runs_reloadPolicy', "Replaces a run's policy. Only the owner may, since the new one can be looser.")
  reloadPolicy(
    @CurrentUser() caller: Caller,
    @Param() { run }: RunParams,
    @Body() body: PolicyBody,
  ): Promise<Reloaded> {
    return this.launches.reloadPolicy(caller, run, body.config);
  }
}
