import { setTimeout as sleep } from 'node:timers/promises';
import type { Cluster } from '#messaging/cluster/cluster';
import { Lease } from '#messaging/cluster/lease';
import type { Log } from '#platform/log';
import type { LeaderTasks } from './leader-tasks.js';

const LEASE_NAME = 'lookout';
const CHECK_EVERY_MS = 500;

/** Has one of a cluster's projectors keep the lookout: the one that holds the lease. */
export class LeaderElection {
  private isLeader = false;
  /** Something went unsaid while the lease was in doubt, which only a fresh start shows to subscribers. */
  private hasLapsed = false;
  private readonly leaving = new AbortController();
  private campaigning: Promise<void> = Promise.resolve();

  private constructor(
    private readonly lease: Lease,
    private readonly log: Log,
  ) {}

  static async join(cluster: Cluster, log: Log): Promise<LeaderElection> {
    // A revoked lease shows at the next look.
    return new LeaderElection(await Lease.take(cluster, 'projectors', log, () => undefined), log);
  }

  /** A projector that wakes from a pause reads on before it learns that another has taken over, and must keep silent. */
  mayPublish(): boolean {
    this.hasLapsed ||= !this.lease.holds(LEASE_NAME);
    return !this.hasLapsed;
  }

  /** Resolves after the first look, so that the first projector is on watch when it says that it is ready. */
  async campaign(tasks: LeaderTasks): Promise<void> {
    await this.checkLease(tasks);
    this.campaigning = this.checkUntilLeaving(tasks);
  }

  async leave(): Promise<void> {
    this.leaving.abort();
    await this.campaigning;
    await this.lease.giveUp();
  }

  private async checkUntilLeaving(tasks: LeaderTasks): Promise<void> {
    const { signal } = this.leaving;
    while (await sleep(CHECK_EVERY_MS, true, { signal }).catch(() => false)) await this.checkLease(tasks);
    await tasks.stop();
  }

  private async checkLease(tasks: LeaderTasks): Promise<void> {
    try {
      if (this.isLeader && !this.mayPublish()) {
        this.isLeader = false;
        await tasks.stop();
        this.log.info('This projector now only answers queries');
      }
      if (this.isLeader || !(await this.lease.acquire(LEASE_NAME).catch(() => false))) return;
      this.hasLapsed = false;
      await tasks.start();
      this.isLeader = true;
      this.log.info('This projector now publishes events, notices and metrics');
    } catch (error) {
      this.log.error('The feed could not change hands', error);
    }
  }
}
