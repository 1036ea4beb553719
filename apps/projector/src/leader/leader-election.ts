import { setTimeout as sleep } from 'node:timers/promises';
import type { Cluster } from '#messaging/cluster/cluster';
import { Lease } from '#messaging/cluster/lease';
import type { Log } from '#platform/log';
import type { LeaderTasks } from './leader-tasks.js';

const POST = 'lookout';
const LOOK_EVERY_MS = 500;

/** Has one of a cluster's projectors keep the lookout: the one that holds the lease. */
export class LeaderElection {
  private isOn = false;
  /** Something went unsaid while the lease was in doubt, which only a fresh start shows to subscribers. */
  private hasLapsed = false;
  private readonly leaving = new AbortController();
  private keeping: Promise<void> = Promise.resolve();

  private constructor(
    private readonly lease: Lease,
    private readonly log: Log,
  ) {}

  static async join(cluster: Cluster, log: Log): Promise<LeaderElection> {
    // A revoked lease shows at the next look.
    return new LeaderElection(await Lease.take(cluster, 'projectors', log, () => undefined), log);
  }

  /** A projector that wakes from a pause reads on before it learns that another has taken over, and must keep silent. */
  maySpeak(): boolean {
    this.hasLapsed ||= !this.lease.holds(POST);
    return !this.hasLapsed;
  }

  /** Resolves after the first look, so that the first projector is on watch when it says that it is ready. */
  async keep(lookout: LeaderTasks): Promise<void> {
    await this.look(lookout);
    this.keeping = this.keepLooking(lookout);
  }

  async leave(): Promise<void> {
    this.leaving.abort();
    await this.keeping;
    await this.lease.giveUp();
  }

  private async keepLooking(lookout: LeaderTasks): Promise<void> {
    const { signal } = this.leaving;
    while (await sleep(LOOK_EVERY_MS, true, { signal }).catch(() => false)) await this.look(lookout);
    await lookout.stop();
  }

  private async look(lookout: LeaderTasks): Promise<void> {
    try {
      if (this.isOn && !this.maySpeak()) {
        this.isOn = false;
        await lookout.stop();
        this.log.info('This projector now only answers queries');
      }
      if (this.isOn || !(await this.lease.acquire(POST).catch(() => false))) return;
      this.hasLapsed = false;
      await lookout.start();
      this.isOn = true;
      this.log.info('This projector now publishes events, notices and metrics');
    } catch (error) {
      this.log.error('The feed could not change hands', error);
    }
  }
}
