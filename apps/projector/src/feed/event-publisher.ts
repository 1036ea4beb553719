import type { Fold } from '#archive/fold';
import type { Envelope } from '#domain/run/model/envelope';
import type { Run } from '#domain/run/model/state';
import { Actions } from '#domain/projections/actions';
import { notices } from '#domain/projections/notices';
import { viewChanges } from '#domain/projections/view-changes';
import { agentView } from '#domain/projections/views/views';
import type { FeedListener } from './feed.js';

export type Publish = (topic: string, tokens: readonly string[], message: object) => void;

/** Publishes each event to dashboards, with the views that it changes and the notice that it raises. */
export class EventPublisher implements FeedListener {
  private outages: ReadonlySet<string> = new Set();
  private readonly actions = new Map<string, Actions>();

  /** An action that began before this projector did may still change. */
  readonly backlog = { handle: this.changedActions.bind(this) };

  constructor(private readonly publish: Publish) {}

  handle(event: Envelope, before: Run | undefined, after: Run): void {
    const { agents, prompts } = viewChanges.handle(event, before, after, this.outages.has(after.id));
    const notice = notices.handle(event, before, after);
    this.publish('events', [after.id, event.type], event);
    for (const view of prompts) this.publish('prompts', [after.id, view.agentId], view);
    for (const view of this.changedActions(event, before, after))
      this.publish('actions', [after.id, view.agentId], view);
    for (const view of agents) this.publish('status', [after.id, view.agentId], view);
    if (notice) this.publish('notices', [after.id], notice);
  }

  onHead({ run, last }: Fold): void {
    this.publish('heads', [run.id], { runId: run.id, ...last });
  }

  onRepeat(event: Envelope): void {
    const { runId, type, seq, hash } = event;
    this.publish('events', [runId, type], event);
    this.publish('heads', [runId], { runId, seq, hash });
  }

  setOutages(runIds: readonly string[], live: readonly Run[]): void {
    const before = this.outages;
    this.outages = new Set(runIds);
    for (const run of live) {
      const hasFailed = this.outages.has(run.id);
      if (before.has(run.id) === hasFailed) continue;
      for (const session of run.sessions)
        this.publish('status', [run.id, session.agent.agentId], agentView(run, session, hasFailed));
    }
  }

  private changedActions(event: Envelope, before: Run | undefined, after: Run) {
    const actions = (before && this.actions.get(after.id)) ?? new Actions();
    if (after.endedAt === null) this.actions.set(after.id, actions);
    else this.actions.delete(after.id);
    const changed = actions.handle(event, before, after);
    actions.takeOld();
    return changed;
  }
}
