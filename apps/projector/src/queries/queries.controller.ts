import { Controller } from '@nestjs/common';
import { MessagePattern, Payload } from '@nestjs/microservices';
import {
  EventsQuery,
  type IndexApi,
  PageQuery,
  type ProjectorApi,
  PromptQuery,
  RunQuery,
  RunsQuery,
} from '#contracts/messages/projector';
import { Projector } from './projector.js';

@Controller()
export class QueriesController implements Omit<ProjectorApi, 'metrics' | keyof IndexApi> {
  constructor(private readonly projector: Projector) {}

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

  @MessagePattern('plan')
  plan(@Payload() query: RunQuery) {
    return this.projector.plan(query);
  }

  @MessagePattern('live')
  live() {
    return this.projector.live();
  }

  @MessagePattern('whereabouts')
  whereabouts(@Payload() query: RunQuery) {
    return this.projector.whereabouts(query);
  }

  @MessagePattern('stored')
  stored(@Payload() query: EventsQuery) {
    return this.projector.stored(query);
  }

  @MessagePattern('events')
  events(@Payload() query: EventsQuery) {
    return this.projector.events(query);
  }
}
