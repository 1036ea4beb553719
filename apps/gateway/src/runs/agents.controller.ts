import { Body, Controller, Get, HttpCode, Param, Post } from '@nestjs/common';
import { type ConfiguredAgent, type Launched, LineBody, StartBody } from '#contracts/api/http';
import type { Receipt } from '#contracts/messages/supervisor';
import type { RunnerView } from '#domain/placement';
import { Refusal } from '#domain/refusals';
import type { AgentView } from '#domain/projections/views/views';
import { CurrentUser, AllowedFor } from '../auth/auth.decorator.js';
import type { Caller } from '../auth/auth.service.js';
import { agentsSeenBy } from '../auth/visibility.js';
import { allPages } from '../shared/all-pages.js';
import { LaunchService } from './launch.service.js';
import { BackendService } from '../shared/backend.service.js';
import { GatewayConfig } from '../shared/gateway-config.js';

const AGENT = 'runs/:run/agents/:agent';

@Controller('api')
export class AgentsController {
  constructor(
    private readonly backend: BackendService,
    private readonly launcher: LaunchService,
    private readonly config: GatewayConfig,
  ) {}

  /** Lists the agents of live runs. */
  @Get('agents')
  @AllowedFor('viewers')
  async list(@CurrentUser() caller: Caller): Promise<readonly AgentView[]> {
    return agentsSeenBy(caller, await allPages((page) => this.backend.projector.agents(page)));
  }

  /** Lists the runners that answer, with their labels and load. */
  @Get('runners')
  @AllowedFor('operators')
  async runners(): Promise<Omit<RunnerView, 'cwd'>[]> {
    const runners = await this.launcher.runners();
    return runners.map(({ runnerId, machine, labels, capacity, agents }) => ({
      runnerId,
      machine,
      labels,
      capacity,
      agents,
    }));
  }

  /** Lists the agents in the server's config. */
  @Get('configured-agents')
  @AllowedFor('viewers')
  configured(): ConfiguredAgent[] {
    return this.config.currentConfig().agents.map(({ id, name, adapter }) => ({ id, name, adapter }));
  }

  /** Starts an agent of the server's config as a new run. */
  @Post('configured-agents/:agent/start')
  @AllowedFor('operators')
  startConfigured(@CurrentUser() caller: Caller, @Param('agent') agentId: string): Promise<Launched> {
    return this.launcher.launchConfigured(caller, agentId);
  }

  /** Sends a line to an agent that is not asking anything. */
  @Post(`${AGENT}/lines`)
  @HttpCode(200)
  @AllowedFor('operators')
  sendLine(
    @CurrentUser() { actor }: Caller,
    @Param('run') run: string,
    @Param('agent') agentId: string,
    @Body() { text, requestId }: LineBody,
  ): Promise<Receipt> {
    return this.backend.command(run, { type: 'SendLine', actor, agentId, text, requestId });
  }

  /** Stops one agent, and replies once it is gone. */
  @Post(`${AGENT}/stop`)
  @HttpCode(200)
  @AllowedFor('operators')
  stop(@CurrentUser() { actor }: Caller, @Param('run') run: string, @Param('agent') agentId: string): Promise<Receipt> {
    return this.backend.command(run, { type: 'Stop', actor, agentId });
  }

  /** Starts an agent that has stopped. */
  @Post(`${AGENT}/start`)
  @HttpCode(200)
  @AllowedFor('operators')
  start(
    @CurrentUser() caller: Caller,
    @Param('run') run: string,
    @Param('agent') agentId: string,
    @Body() body?: StartBody,
  ): Promise<Receipt> {
    return this.launchAgain('Start', caller, run, agentId, body);
  }

  /** Stops an agent, and starts it again. */
  @Post(`${AGENT}/restart`)
  @HttpCode(200)
  @AllowedFor('operators')
  restart(
    @CurrentUser() caller: Caller,
    @Param('run') run: string,
    @Param('agent') agentId: string,
    @Body() body?: StartBody,
  ): Promise<Receipt> {
    return this.launchAgain('Restart', caller, run, agentId, body);
  }

  private async launchAgain(type: 'Start' | 'Restart', caller: Caller, run: string, agentId: string, body?: StartBody) {
    const command = { type, actor: caller.actor, agentId };
    try {
      return await this.backend.command(run, command);
    } catch (error) {
      if (Refusal.from(error)?.code !== 'launch_spec_lost') throw error;
      const { agents, startedBy } = await this.backend.projector.status({ run });
      // The command would run under that run's policy, which may be looser than the server's.
      if (body?.launch?.command && caller.launches === 'tightened' && startedBy !== caller.name)
        throw new Refusal('launch_forbidden', 'This token may put a command only into a run that it launched.');
      const agent = agents.find((view) => view.agentId === agentId);
      const plan = agent && this.launcher.manifestForOne(caller, agentId, agent.cwd, body?.launch);
      if (!plan) throw error;
      return this.backend.command(run, command, plan);
    }
  }
}
