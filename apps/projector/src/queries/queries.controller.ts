import { Controller } from '@nestjs/common';
import { EventPattern, MessagePattern, Payload } from '@nestjs/microservices';
import {
  AppendedNews,
  EventsQuery,
  OutagesNews,
  PageQuery,
  type ProjectorApi,
  PromptQuery,
  RunQuery,
  RunsQuery,
  StatisticsQuery,
} from '#contracts/messages/projector';
import { LeaderTasks } from '../leader/leader-tasks.js';
import { JournalOutages } from '../leader/journal-outages.js';
import { Projector } from './projector.js';

@Controller()
export class QueriesController implements Omit<ProjectorApi, 'metrics'> {
  private readonly told = new JournalOutages();

  constructor(
    private readonly projector: Projector,
    private readonly lookout: LeaderTasks,
  ) {}

  @EventPattern('appended')
  appended(@Payload() news: AppendedNews) {
    this.lookout.appended(news);
  }

  @EventPattern('outages')
  outages(@Payload() news: OutagesNews) {
    const runIds = this.told.update(news);
    this.projector.setOutages(runIds);
    this.lookout.setOutages(runIds);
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

  @MessagePattern('statistics')
  statistics(@Payload() query: StatisticsQuery) {
    return this.projector.statistics(query);
  }

  @MessagePattern('events')
  events(@Payload() query: EventsQuery) {
    return this.projector.events(query);
  }
}
