import { Body, Controller, Get, HttpCode, Param, Post, Query } from '@nestjs/common';
import { LaunchBody, type Launched, PolicyBody } from '#contracts/http';
import type { Actor } from '#domain/actor';
import { Asker } from './http-edge.js';
import { configOf, planFor, policiesFor } from './launch-plan.js';
import { expiry, Services } from './services.js';

@Controller('api/runs')
export class RunsController {
  constructor(private readonly services: Services) {}

  @Get()
  list(@Query('limit') limit?: string) {
    return this.services.projector.runs({ limit: Number(limit ?? 50) });
  }

  @Post()
  async launch(@Asker() actor: Actor, @Body() body: LaunchBody): Promise<Launched> {
    const config = configOf(body.config);
    const plan = planFor(body, config);
    const { policies, notices } = policiesFor(plan.agents, config);
    const promptTimeoutMs = body.promptTimeoutMs ?? null;
    const { runId } = await this.services.supervisor.startRun({
      actor,
      plan,
      policies,
      promptTimeoutMs,
      expiresAt: expiry(),
    });
    return { runId, agentIds: plan.agents.map(({ agentId }) => agentId), notices };
  }

  @Get(':run')
  status(@Param('run') run: string) {
    return this.services.projector.status({ run });
  }

  @Get(':run/events')
  async events(@Param('run') run: string, @Query('from') from?: string) {
    return this.services.projector.events({ runId: await this.services.runId(run), from: Number(from ?? 1) });
  }

  @Post(':run/end')
  @HttpCode(200)
  end(@Asker() actor: Actor, @Param('run') run: string) {
    return this.services.command(run, { type: 'End', actor });
  }

  @Post(':run/thaw')
  @HttpCode(200)
  thaw(@Asker() actor: Actor, @Param('run') run: string) {
    return this.services.command(run, { type: 'Thaw', actor });
  }

  @Post(':run/policy')
  @HttpCode(200)
  async reloadPolicy(@Asker() actor: Actor, @Param('run') run: string, @Body() body: PolicyBody) {
    const { runId, agents } = await this.services.projector.status({ run });
    const { policies, notices } = policiesFor(agents, configOf(body.config));
    return { ...(await this.services.command(runId, { type: 'ReloadPolicy', actor, ...policies })), notices };
  }
}
