import { Controller } from '@nestjs/common';
import { EventPattern, Payload } from '@nestjs/microservices';
import { AppendedEvent, OutagesEvent } from '#contracts/messages/projector';
import { Projector } from '../queries/projector.js';
import { JournalOutages } from './journal-outages.js';
import { LeaderTasks } from './leader-tasks.js';

/** What supervisors broadcast to all projectors. */
@Controller()
export class BroadcastsController {
  private readonly journalOutages = new JournalOutages();

  constructor(
    private readonly projector: Projector,
    private readonly leaderTasks: LeaderTasks,
  ) {}

  @EventPattern('appended')
  appended(@Payload() event: AppendedEvent) {
    this.leaderTasks.appended(event);
  }

  @EventPattern('outages')
  outages(@Payload() event: OutagesEvent) {
    const runIds = this.journalOutages.update(event);
    this.projector.outages = new Set(runIds);
    this.leaderTasks.setOutages(runIds);
  }
}
