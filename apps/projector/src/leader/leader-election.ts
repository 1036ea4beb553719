import { setTimeout as sleep } from 'node:timers/promises';
import type { Cluster } from '#messaging/cluster/cluster';
import { Lease } from '#messaging/cluster/lease';
import type { Log } from '#platform/log';
import { logFailure } from '#platform/retry';
import type { LeaderTasks } from './leader-tasks.js';

/** Released projectors compete for this name too, so it must not change. */
const LEASE_NAME = 'lookout';
const CHECK_EVERY_MS = 500;

/** Runs the leader's tasks in one of a cluster's projectors: the one that holds the lease. */
export class LeaderElection {
  private isLeader = false;
  /** A message may have been withheld while the lease was in doubt. Only restarting the tasks shows subscribers the gap. */
  private hasLapsed = false;
  private readonly leaving = new AbortController();
  private campaigning: Promise<void> = Promise.resolve();

  private constructor(
    private readonly lease: Lease,
    private readonly log: Log,
  ) {}

  static async join(cluster: Cluster, log: Log): Promise<LeaderElection> {
    // No callback is needed for a revoked lease, since the next check notices it.
    return new LeaderElection(await Lease.take(cluster, 'projectors', log, () => undefined), log);
  }

  /** Asked before each message, since a projector that wakes from a pause reads events before it next checks its lease. */
  mayPublish(): boolean {
    this.hasLapsed ||= !this.lease.holds(LEASE_NAME);
    return !this.hasLapsed;
  }

  /** Resolves after the first try for the lease, so that a cluster's first projector leads by the time it is ready. */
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
      if (this.isLeader) return;
      if (!(await this.lease.acquire(LEASE_NAME).catch(logFailure(this.log, "Taking the leader's lease")))) return;
      this.hasLapsed = false;
      await tasks.start();
      this.isLeader = true;
      this.log.info('This projector now publishes events, notices and metrics');
    } catch (error) {
      this.log.error('This projector could not start or stop publishing events, notices and metrics', error);
    }
  }
}
