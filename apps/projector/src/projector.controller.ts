import { Controller, Optional } from '@nestjs/common';
import { EventPattern, MessagePattern, Payload } from '@nestjs/microservices';
import {
  EventsQuery,
  OutagesNews,
  PageQuery,
  type ProjectorApi,
  PromptQuery,
  RunQuery,
  RunsQuery,
} from '#contracts/services/projector';
import { OfRun } from '#contracts/services/shapes';
import { Feed } from './feed.js';
import { Projector } from './projector.js';

@Controller()
export class ProjectorController implements ProjectorApi {
  constructor(
    private readonly projector: Projector,
    @Optional() private readonly feed?: Feed,
  ) {}

  @EventPattern('appended')
  appended(@Payload() { runId }: OfRun) {
    this.feed?.appended(runId);
  }

  @EventPattern('outages')
  outages(@Payload() { runIds }: OutagesNews) {
    this.projector.hearOutages(runIds);
    this.feed?.hearOutages(runIds);
  }

  @MessagePattern('runs')
  runs(@Payload() query: RunsQuery) {
    return this.projector.runs(query);
  }

  @MessagePattern('status')
  status(@Payload() query: RunQuery) {
    return this.projector.status(query);
  }

  @MessagePattern('agents')
  agents(@Payload() query: PageQuery) {
    return this.projector.agents(query);
  }

  @MessagePattern('prompts')
  prompts(@Payload() query: PageQuery) {
    return this.projector.prompts(query);
  }

  @MessagePattern('prompt')
  prompt(@Payload() query: PromptQuery) {
    return this.projector.prompt(query);
  }

  @MessagePattern('events')
  events(@Payload() query: EventsQuery) {
    return this.projector.events(query);
  }
}
