import { Body, Controller, Get, HttpCode, Param, Post, Query } from '@nestjs/common';
import { LaunchBody, PolicyBody } from '#contracts/api/http';
import { ListRunsQuery, RunParams } from '#contracts/api/parameters';
import { Refusal } from '#domain/refusals';
import { AllowedFor, CurrentUser } from '../auth/auth.decorator.js';
import type { Caller } from '../auth/caller.js';
import { agentsSeenBy, runsSeenBy } from '../auth/visibility.js';
import { BackendService } from '../shared/backend.service.js';
import { GatewayConfig } from '../shared/gateway-config.js';
import { Operation } from '../shared/operation.decorator.js';
import { LaunchService } from './launch.service.js';
import { listRuns } from './list-runs.js';

@Controller('api/runs')
export class RunsController {
  constructor(
    private readonly backend: BackendService,
    private readonly launches: LaunchService,
    private readonly config: GatewayConfig,
  ) {}

  @Get()
  @AllowedFor('viewers')
  @Operation('runs_list', 'Lists runs, newest first. A full page may have more after it.')
  async list(@CurrentUser() caller: Caller, @Query() query: ListRunsQuery) {
    // A search would show by its hits what the commands are.
    if (query.match !== undefined && !caller.seesTerminals) throw new Refusal('operators_only');
    return runsSeenBy(caller, await listRuns(this.backend.projector, query));
  }

  @Post()
  @AllowedFor('operators')
  @Operation('runs_launch', 'Starts a command, or the agents of the config that is sent, as a new run.')
  launch(@CurrentUser() caller: Caller, @Body() body: LaunchBody) {
    return this.launches.launch(caller, body);
  }

  @Get(':run')
  @AllowedFor('viewers')
  @Operation('runs_status', 'One run with its agents.')
  async status(@CurrentUser() caller: Caller, @Param() { run }: RunParams) {
    const status = await this.backend.projector.status({ run });
    return { ...status, agents: agentsSeenBy(caller, status.agents) };
  }

  @Post(':run/end')
  @HttpCode(200)
  @AllowedFor('operators')
  @Operation('runs_end', "Stops a run's agents, and ends it.")
  end(@CurrentUser() { actor }: Caller, @Param() { run }: RunParams) {
    return this.backend.command(run, { type: 'End', actor });
  }

  @Post(':run/abandon')
  @HttpCode(200)
  @AllowedFor('owner')
  @Operation('runs_abandon', 'Ends a run even if its runner does not answer, and journals what is then not known.')
  abandon(@CurrentUser() { actor }: Caller, @Param() { run }: RunParams) {
    return this.backend.command(run, { type: 'Abandon', actor });
  }

  @Post(':run/thaw')
  @HttpCode(200)
  @AllowedFor('operators')
  @Operation('runs_thaw', 'Lifts the freeze of a run whose journal had failed.')
  thaw(@CurrentUser() { actor }: Caller, @Param() { run }: RunParams) {
    return this.backend.command(run, { type: 'Thaw', actor });
  }

  @Post(':run/policy')
  @HttpCode(200)
  @AllowedFor('owner')
  @Operation('runs_reloadPolicy', "Replaces a run's policy. Only the owner may, since the new one can be looser.")
  async reloadPolicy(@CurrentUser() caller: Caller, @Param() { run }: RunParams, @Body() body: PolicyBody) {
    const config = await this.launches.configFor(caller, body.config);
    const { runId, notices } = await this.launches.putUnder(config, run, caller.actor);
    return { runId, notices: [...notices, ...(await this.config.idleWebhookNotices(body.config))] };
  }
}
