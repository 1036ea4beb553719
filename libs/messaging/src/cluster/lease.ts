import { setTimeout as sleep } from 'node:timers/promises';
import type { KV } from '@nats-io/kv';
import type { Bucket } from '#contracts/subjects';
import type { Log } from '#platform/log';
import { logFailure } from '#platform/retry';
import { systemEntropy } from '#platform/system';
import { type Cluster, replace, unlessChanged, valueOf } from './cluster.js';

const RENEW_MS = 500;
const LEASE_MS = 3000;
/** Another lease expires only after this many of our own renewals got through, so an outage of NATS expires nobody. */
const RENEWALS_TO_OUTLAST = 4;
/** NATS removes a key that was not written for this long, which cleans up after processes that died. */
const KEYS_KEPT_MS = 3_600_000;
const REWRITE_NAMES_MS = KEYS_KEPT_MS / 4;

/** When we first saw another lease at its current revision, and how often we had renewed ours by then. */
interface Observation {
  readonly revision: number;
  readonly at: number;
  readonly renewals: number;
}

/**
 * One process's lease, and the names (such as runs) that it holds under it. Another process takes a name only after it
 * has watched the lease go unrenewed and has revoked it, so no two clocks are compared. A holder that was paused learns
 * of that late, so whatever must not happen twice needs a fence of its own.
 */
export class Lease {
  private id = systemEntropy.token(12);
  private revision = 0;
  private renewals = 0;
  private renewedAt = -Infinity;
  /** The names that we hold, and when each one's key was last written. */
  private readonly held = new Map<string, number>();
  private readonly observations = new Map<string, Observation>();
  private readonly checks = new Map<string, Promise<boolean>>();
  private readonly stopping = new AbortController();
  private renewing: Promise<void> = Promise.resolve();

  private constructor(
    private readonly kv: KV,
    private readonly log: Log,
    private readonly onRevoked: () => void,
  ) {}

  /** `onRevoked` is called when another process has revoked the lease. All names are then lost, and a new lease begins. */
  static async take(cluster: Cluster, bucket: Bucket, log: Log, onRevoked: () => void): Promise<Lease> {
    const lease = new Lease(await cluster.bucket(bucket, KEYS_KEPT_MS), log, onRevoked);
    await lease.renew().catch(logFailure(log, 'Taking the lease'));
    lease.renewing = lease.keepRenewing();
    return lease;
  }

  /** Whether the name is ours, under a lease that nobody can have revoked yet. */
  holds(name: string): boolean {
    return this.held.has(name) && this.isCurrent;
  }

  /** Resolves to whether the name is ours now. Ask again every second or so to take it once its holder has died. */
  async acquire(name: string): Promise<boolean> {
    if (this.held.has(name) || !this.isCurrent) return this.holds(name);
    const { id, kv } = this;
    const entry = await kv.get(`name.${name}`);
    const holder = valueOf(entry);
    if (holder !== undefined && holder !== id && (await this.isAlive(holder))) return false;
    const isTaken = (await replace(kv, `name.${name}`, id, entry?.revision ?? 0)) !== undefined && id === this.id;
    if (isTaken) this.held.set(name, performance.now());
    return isTaken;
  }

  async release(name: string): Promise<void> {
    if (!this.held.delete(name)) return;
    const entry = await this.kv.get(`name.${name}`);
    if (entry && valueOf(entry) === this.id) await this.remove(`name.${name}`, entry.revision);
  }

  /** Ends the lease, so that other processes need not wait for it to expire. */
  async giveUp(): Promise<void> {
    this.stopping.abort();
    await this.renewing;
    this.held.clear();
    await this.kv.delete(`lease.${this.id}`).catch(logFailure(this.log, 'Giving up the lease', 'info'));
  }

  private get isCurrent(): boolean {
    return performance.now() - this.renewedAt < LEASE_MS && !this.stopping.signal.aborted;
  }

  private async keepRenewing(): Promise<void> {
    for (let restMs = RENEW_MS; await sleep(restMs, true, { signal: this.stopping.signal }).catch(() => false);) {
      const nextAt = performance.now() + RENEW_MS;
      this.checks.clear();
      for (const [holder, { at }] of this.observations)
        if (nextAt - at > KEYS_KEPT_MS) this.observations.delete(holder);
      await this.renew().catch(logFailure(this.log, 'Renewing the lease'));
      restMs = Math.max(RENEW_MS / 2, nextAt - performance.now());
    }
  }

  private async renew(): Promise<void> {
    const key = `lease.${this.id}`;
    const askedAt = performance.now();
    const revision = await replace(this.kv, key, 'held', this.revision);
    if (revision === undefined) {
      // Only we write this key and others only delete it, so if it is there, a renewal that seemed to fail was stored.
      const entry = await this.kv.get(key);
      if (entry?.operation === 'PUT') this.revision = entry.revision;
      else this.beginAgain();
      return;
    }
    this.revision = revision;
    this.renewedAt = askedAt;
    this.renewals++;
    await this.rewriteOldestName();
  }

  private beginAgain(): void {
    this.log.warn('The lease of this process was revoked, so others have taken over from it.');
    this.id = systemEntropy.token(12);
    this.revision = 0;
    this.renewedAt = -Infinity;
    this.held.clear();
    this.onRevoked();
  }

  private async rewriteOldestName(): Promise<void> {
    const [name] = [...this.held].find(([, at]) => performance.now() - at > REWRITE_NAMES_MS) ?? [];
    if (name === undefined) return;
    const entry = await this.kv.get(`name.${name}`);
    if ((valueOf(entry) ?? this.id) === this.id) await replace(this.kv, `name.${name}`, this.id, entry?.revision ?? 0);
    if (this.held.has(name)) this.held.set(name, performance.now());
  }

  /** A holder is checked once between two renewals, however many of its names are asked for. */
  private isAlive(holder: string): Promise<boolean> {
    const check = this.checks.get(holder) ?? this.checkLease(holder);
    this.checks.set(holder, check);
    return check;
  }

  private async checkLease(holder: string): Promise<boolean> {
    const entry = await this.kv.get(`lease.${holder}`);
    const seen = this.observations.get(holder);
    if (entry?.operation !== 'PUT') {
      this.observations.delete(holder);
      return false;
    }
    if (seen?.revision !== entry.revision) {
      this.observations.set(holder, { revision: entry.revision, at: performance.now(), renewals: this.renewals });
      return true;
    }
    const hasLapsed = performance.now() - seen.at > LEASE_MS && this.renewals - seen.renewals >= RENEWALS_TO_OUTLAST;
    return !(hasLapsed && (await this.remove(`lease.${holder}`, entry.revision)));
  }

  private async remove(key: string, previousSeq: number): Promise<boolean> {
    return (await this.kv.delete(key, { previousSeq }).then(() => true, unlessChanged)) ?? false;
  }
}
