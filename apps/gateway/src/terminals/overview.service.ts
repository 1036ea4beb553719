import { setTimeout as sleep } from 'node:timers/promises';
import type { Identity } from '#contracts/api/access';
import type { Overview } from '#contracts/api/overview';
import { isJobRunner } from '#contracts/messages/runner-ids';
import { agentsSeenBy } from '../auth/visibility.js';
import { allPages } from '../shared/all-pages.js';
import type { BackendService } from '../shared/backend.service.js';
import type { PresenceService } from './presence.service.js';
import type { Viewer } from './terminal-output.js';

const LOOK_EVERY_MS = 150;
const PULSE_MS = 2000;

type Views = Pick<Overview, 'runs' | 'agents' | 'prompts'>;

const NOTHING: Views = { runs: [], agents: [], prompts: [] };

/** Keeps watchers up to date. They share one look at the projector, and a slow one skips to the latest. */
export class OverviewService {
  private known: { readonly version: string; readonly views: Views } | undefined;
  private shown: { readonly signature: string; readonly overview: Overview } | undefined;
  private look: Promise<Overview> | undefined;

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
      await sleep(LOOK_EVERY_MS);
    }
    clearInterval(pulse);
  }

  /** The same object for as long as nothing has changed. */
  private current(): Promise<Overview> {
    return (this.look ??= this.read().finally(() => setTimeout(() => (this.look = undefined), LOOK_EVERY_MS / 2)));
  }

  private async read(): Promise<Overview> {
    const known = (this.known = await this.views().catch(() => undefined));
    const { supervisors, runners } = this.backend.discovery;
    const views = known?.views ?? NOTHING;
    const isSilent = ({ runnerId }: Overview['runs'][number]) => !isJobRunner(runnerId) && runners.misses(runnerId);
    const unavailable = [
      ...(known ? [] : (['projector'] as const)),
      ...(supervisors.misses() ? (['supervisor'] as const) : []),
      ...(views.runs.some(isSilent) ? (['runner'] as const) : []),
    ];
    const { present } = this.presence;
    const signature = JSON.stringify([known?.version, unavailable, present]);
    if (signature !== this.shown?.signature) this.shown = { signature, overview: { ...views, present, unavailable } };
    return this.shown.overview;
  }

  private async views(): Promise<OverviewService['known']> {
    const { projector } = this.backend;
    const { runs, journalFailed } = await projector.live({});
    const version = [...runs.map(({ runId, seq }) => `${runId}:${seq}`), ...journalFailed].join();
    if (version === this.known?.version) return this.known;
    const agents = await allPages((page) => projector.agents(page));
    return { version, views: { runs, agents, prompts: await allPages((page) => projector.prompts(page)) } };
  }
}
