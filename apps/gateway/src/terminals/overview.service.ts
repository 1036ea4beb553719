import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import type { Identity } from '#contracts/api/access';
import type { Overview } from '#contracts/api/overview';
import { isJobRunner } from '#contracts/messages/runner-ids';
import { logFailure } from '#platform/retry';
import { agentsSeenBy } from '../auth/visibility.js';
import { allPages } from '../shared/all-pages.js';
import { BackendService } from '../shared/backend.service.js';
import { PresenceService } from './presence.service.js';
import type { Viewer } from './terminal-output.js';

const POLL_MS = 150;
const PULSE_MS = 2000;

type Views = Pick<Overview, 'runs' | 'agents' | 'prompts'>;

const NOTHING: Views = { runs: [], agents: [], prompts: [] };

/** Sends the overview to each socket that watches. All share one poll of the projector, and a slow one skips to the latest. */
@Injectable()
export class OverviewService {
  private cached: { readonly version: string; readonly views: Views } | undefined;
  private latest: { readonly signature: string; readonly overview: Overview } | undefined;
  private poll: Promise<Overview> | undefined;

  constructor(
    private readonly backend: BackendService,
    private readonly presence: PresenceService,
  ) {}

  async stream(identity: Identity, viewer: Viewer): Promise<void> {
    let isSending = false;
    const pulse = setInterval(() => {
      if (!isSending) void viewer.send({ type: 'pulse', now: new Date().toISOString() });
    }, PULSE_MS);
    for (let sent: Overview | undefined; viewer.isOpen;) {
      const overview = await this.current();
      isSending = overview !== sent;
      if (isSending)
        await viewer.send({ type: 'overview', ...overview, agents: agentsSeenBy(identity, overview.agents) });
      isSending = false;
      sent = overview;
      await sleep(POLL_MS);
    }
    clearInterval(pulse);
  }

  /** Resolves to the same object for as long as nothing has changed. */
  private current(): Promise<Overview> {
    return (this.poll ??= this.read().finally(() => setTimeout(() => (this.poll = undefined), POLL_MS / 2)));
  }

  private async read(): Promise<Overview> {
    const cached = (this.cached = await this.views().catch(logFailure(this.backend.log, 'Reading the overview')));
    const { supervisors, runners } = this.backend.discovery;
    const views = cached?.views ?? NOTHING;
    const isSilent = ({ runnerId }: Overview['runs'][number]) => !isJobRunner(runnerId) && runners.misses(runnerId);
    const unavailable = [
      ...(cached ? [] : (['projector'] as const)),
      ...(supervisors.misses() ? (['supervisor'] as const) : []),
      ...(views.runs.some(isSilent) ? (['runner'] as const) : []),
    ];
    const { present } = this.presence;
    const signature = JSON.stringify([cached?.version, unavailable, present]);
    if (signature !== this.latest?.signature) this.latest = { signature, overview: { ...views, present, unavailable } };
    return this.latest.overview;
  }

  private async views(): Promise<OverviewService['cached']> {
    const { projector } = this.backend;
    const { runs, journalFailed } = await projector.live({});
    const version = [...runs.map(({ runId, seq }) => `${runId}:${seq}`), ...journalFailed].join();
    if (version === this.cached?.version) return this.cached;
    const agents = await allPages((page) => projector.agents(page));
    return { version, views: { runs, agents, prompts: await allPages((page) => projector.prompts(page)) } };
  }
}
