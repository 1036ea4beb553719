import { Body, Controller, Get, HttpCode, Param, Post } from '@nestjs/common';
import { LineBody, StartBody } from '#contracts/http';
import type { LaunchPlan } from '#contracts/services/shapes';
import type { Actor } from '#domain/actor';
import { allPages, Asker } from './http-edge.js';
import { configOf, planFor } from './launch-plan.js';
import { Services } from './services.js';

const AGENT = 'runs/:run/agents/:agent';

@Controller('api')
export class AgentsController {
  constructor(private readonly services: Services) {}

  @Get('agents')
  list() {
    return allPages((page) => this.services.projector.agents(page));
  }

  @Post(`${AGENT}/lines`)
  @HttpCode(200)
  sendLine(
    @Asker() actor: Actor,
    @Param('run') run: string,
    @Param('agent') agentId: string,
    @Body() { text }: LineBody,
  ) {
    return this.services.command(run, { type: 'SendLine', actor, agentId, text });
  }

  @Post(`${AGENT}/stop`)
  @HttpCode(200)
  stop(@Asker() actor: Actor, @Param('run') run: string, @Param('agent') agentId: string) {
    return this.services.command(run, { type: 'Stop', actor, agentId });
  }

  @Post(`${AGENT}/start`)
  @HttpCode(200)
  start(@Asker() actor: Actor, @Param('run') run: string, @Param('agent') agentId: string, @Body() body?: StartBody) {
    return this.services.command(run, { type: 'Start', actor, agentId }, planForOne(agentId, body));
  }

  @Post(`${AGENT}/restart`)
  @HttpCode(200)
  restart(@Asker() actor: Actor, @Param('run') run: string, @Param('agent') agentId: string, @Body() body?: StartBody) {
    return this.services.command(run, { type: 'Restart', actor, agentId }, planForOne(agentId, body));
  }
}

function planForOne(agentId: string, { launch }: StartBody = {}): LaunchPlan | undefined {
  if (!launch) return undefined;
  const command = launch.command && { ...launch.command, name: agentId };
  const config = configOf(launch.config);
  const agents = config.agents.filter(({ id }) => id === agentId);
  return command || agents.length > 0 ? planFor({ ...launch, command }, { ...config, agents }) : undefined;
}
