import { Body, Controller, Get, HttpCode, Param, Post, Query } from '@nestjs/common';
import { LaunchBody, type Launched, PolicyBody, type Reloaded } from '#contracts/api/http';
import type { RunStatus } from '#contracts/messages/projector';
import type { Receipt } from '#contracts/messages/supervisor';
import type { RunView } from '#domain/projections/views/views';
import { CurrentUser, AllowedFor } from '../auth/auth.decorator.js';
import type { Caller } from '../auth/auth.service.js';
import { agentsSeenBy } from '../auth/visibility.js';
import { LaunchService } from './launch.service.js';
import { BackendService } from '../shared/backend.service.js';

@Controller('api/runs')
export class RunsController {
  constructor(
    private readonly backend: BackendService,
    private readonly launcher: LaunchService,
  ) {}

  /** Lists runs, newest first. */
  @Get()
  @AllowedFor('viewers')
  list(@Query('limit') limit?: string): Promise<readonly RunView[]> {
    return this.backend.projector.runs({ limit: Number(limit ?? 50) });
  }

  /** Starts a command, or the agents of the config that is sent, as a new run. */
  @Post()
  @AllowedFor('operators')
  launch(@CurrentUser() caller: Caller, @Body() body: LaunchBody): Promise<Launched> {
    return this.launcher.launch(caller, body);
  }

  /** One run with its agents. */
  @Get(':run')
  @AllowedFor('viewers')
  async status(@CurrentUser() caller: Caller, @Param('run') run: string): Promise<RunStatus> {
    const status = await this.backend.projector.status({ run });
    return { ...status, agents: agentsSeenBy(caller, status.agents) };
  }

  /** Stops a run's agents, and ends it. */
  @Post(':run/end')
  @HttpCode(200)
  @AllowedFor('operators')
  end(@CurrentUser() { actor }: Caller, @Param('run') run: string): Promise<Receipt> {
    return this.backend.command(run, { type: 'End', actor });
  }

  /** Lifts the freeze of a run whose journal had failed. */
  @Post(':run/thaw')
  @HttpCode(200)
  @AllowedFor('operators')
  thaw(@CurrentUser() { actor }: Caller, @Param('run') run: string): Promise<Receipt> {
    return this.backend.command(run, { type: 'Thaw', actor });
  }

  /** Replaces a run's policy. Only the owner may, since the new one can be looser. */
  @Post(':run/policy')
  @HttpCode(200)
  @AllowedFor('owner')
  async reloadPolicy(
    @CurrentUser() caller: Caller,
    @Param('run') run: string,
    @Body() body: PolicyBody,
  ): Promise<Reloaded> {
    const { runId, runnerId, agents, plan } = await this.backend.projector.status({ run });
    const record = plan ? await this.backend.projector.plan({ run: runId }) : undefined;
    const config = this.launcher.configFor(caller, body.config);
    const { policies, notices } = await this.launcher.policiesFor(runnerId, agents, config, record);
    await this.backend.command(runId, { type: 'ReloadPolicy', actor: caller.actor, ...policies });
    return { runId, notices };
  }
}
