import { Body, Controller, Get, HttpCode, Param, Post, Query } from '@nestjs/common';
import { LineBody, StartBody } from '#contracts/api/http';
import { AgentParams, RunAgentParams, StartConfiguredQuery } from '#contracts/api/parameters';
import { AllowedFor, CurrentUser } from '../auth/auth.decorator.js';
import type { Caller } from '../auth/caller.js';
import { agentsSeenBy } from '../auth/visibility.js';
import { allPages } from '../shared/all-pages.js';
import { BackendService } from '../shared/backend.service.js';
import { GatewayConfig } from '../shared/gateway-config.js';
import { Operation } from '../shared/operation.decorator.js';
import { LaunchService } from './launch.service.js';

const AGENT = 'runs/:run/agents/:agent';

@Controller('api')
export class AgentsController {
  constructor(
    private readonly backend: BackendService,
    private readonly launches: LaunchService,
    private readonly config: GatewayConfig,
  ) {}

  @Get('agents')
  @AllowedFor('viewers')
  @Operation('agents_list', 'Lists the agents of live runs.')
  async list(@CurrentUser() caller: Caller) {
    return agentsSeenBy(caller, await allPages((page) => this.backend.projector.agents(page)));
  }

  @Get('runners')
  @AllowedFor('operators')
  @Operation('agents_runners', 'Lists the runners that answer, with their labels and load.')
  async runners() {
    const runners = await this.launches.runners();
    return runners.map(({ runnerId, machine, labels, capacity, agents }) => ({
      runnerId,
      machine,
      labels,
      capacity,
      agents,
    }));
  }

  @Get('configured-agents')
  @AllowedFor('viewers')
  @Operation('agents_configured', "Lists the agents in the server's config.")
  configured() {
    return this.config.current().agents.map(({ id, name, adapter }) => ({ id, name, adapter }));
  }

  @Post('configured-agents/:agent/start')
  @AllowedFor('operators')
  @Operation('agents_startConfigured', "Starts an agent of the server's config as a new run.")
  startConfigured(
    @CurrentUser() caller: Caller,
    @Param() { agent }: AgentParams,
    @Query() { ifRunning }: StartConfiguredQuery,
  ) {
    return this.launches.launchConfigured(caller, agent, ifRunning === 'start');
  }

  @Post(`${AGENT}/lines`)
  @HttpCode(200)
  @AllowedFor('operators')
  @Operation('agents_sendLine', 'Sends a line to an agent that is not asking anything.')
  sendLine(
    @CurrentUser() { actor }: Caller,
    @Param() { run, agent }: RunAgentParams,
    @Body() { text, requestId }: LineBody,
  ) {
    return this.backend.command(run, { type: 'SendLine', actor, agentId: agent, text, requestId });
  }

  @Post(`${AGENT}/stop`)
  @HttpCode(200)
  @AllowedFor('operators')
  @Operation('agents_stop', 'Stops one agent, and replies once it is gone.')
  stop(@CurrentUser() { actor }: Caller, @Param() { run, agent }: RunAgentParams) {
    return this.backend.command(run, { type: 'Stop', actor, agentId: agent });
  }

  @Post(`${AGENT}/start`)
  @HttpCode(200)
  @AllowedFor('operators')
  @Operation('agents_start', 'Starts an agent that has stopped.')
  start(@CurrentUser() caller: Caller, @Param() { run, agent }: RunAgentParams, @Body() body?: StartBody) {
    return this.launches.startAgain('Start', caller, run, agent, body);
  }

  @Post(`${AGENT}/restart`)
  @HttpCode(200)
  @AllowedFor('operators')
  @Operation('agents_restart', 'Stops an agent, and starts it again.')
  restart(@CurrentUser() caller: Caller, @Param() { run, agent }: RunAgentParams, @Body() body?: StartBody) {
    return this.launches.startAgain('Restart', caller, run, agent, body);
  }
}
