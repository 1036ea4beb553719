import { Controller } from '@nestjs/common';
import { EventPattern, Payload } from '@nestjs/microservices';
import { AppendedEvent, OutagesEvent } from '#contracts/messages/projector';
import { Projector } from '../queries/projector.js';
import { JournalOutages } from './journal-outages.js';
import { LeaderTasks } from './leader-tasks.js';

/** What supervisors broadcast to all projectors. */
@Controller()
export class NewsController {
  private readonly journalOutages = new JournalOutages();

  constructor(
    private readonly projector: Projector,
    private readonly leaderTasks: LeaderTasks,
  ) {}

  @EventPattern('appended')
  appended(@Payload() news: AppendedEvent) {
    this.leaderTasks.appended(news);
  }

  @EventPattern('outages')
  outages(@Payload() news: OutagesEvent) {
    const runIds = this.journalOutages.update(news);
    this.projector.setOutages(runIds);
    this.leaderTasks.setOutages(runIds);
  }
}
