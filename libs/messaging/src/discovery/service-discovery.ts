import { setTimeout as sleep } from 'node:timers/promises';
import { RUNNER_ID } from '#contracts/messages/runner-ids';
import { aliveSubject, type Replicated } from '#contracts/subjects';
import type { RpcClient } from '../rpc/rpc-client.js';

const ANNOUNCE_MS = 500;
const PRESENT_MS = 2500;
const MISSED_MS = 5000;
const FORGOTTEN_MS = 60_000;
const WAIT_MS = 5000;
const POLL_MS = 25;

/** Says over and over that this process is there. Returns what stops that. */
export function startHeartbeat(link: RpcClient, kind: Replicated, id: string): () => void {
  const tell = () => link.emit(aliveSubject(kind), { id });
  tell();
  const timer = setInterval(tell, ANNOUNCE_MS).unref();
  return () => clearInterval(timer);
}

/** The supervisors or the runners that were heard from. It only says where to try: no rule rests on it. */
export class ServiceDiscovery {
  private readonly heardAt = new Map<string, number>();
  private readonly startedAt = performance.now();
  /** Inside one process there is one of each, and it is always there. */
  private readonly only: string | undefined;

  constructor(link: RpcClient, kind: Replicated, ownId: string) {
    this.only = link.isInProcess ? ownId : undefined;
    link.subscribe(aliveSubject(kind), (news) => {
      const { id } = news as { id: unknown };
      // It becomes one word of a subject.
      if (typeof id === 'string' && RUNNER_ID.test(id)) this.heardAt.set(id, performance.now());
    });
  }

  /** When all are silent, the fault is more likely ours or the network's, so those that were heard last are given. */
  present(): string[] {
    if (this.only !== undefined) return [this.only];
    for (const [id, at] of this.heardAt) if (performance.now() - at > FORGOTTEN_MS) this.heardAt.delete(id);
    const latest = Math.max(...this.heardAt.values());
    return [...this.heardAt].filter(([, at]) => latest - at < PRESENT_MS).map(([id]) => id);
  }

  /** Waits until all have had their turn to be heard, and for a while if there is none. */
  async anyPresent(): Promise<string[]> {
    const isSettled = () => this.only !== undefined || performance.now() - this.startedAt > ANNOUNCE_MS * 1.5;
    for (let waitedMs = 0; waitedMs < WAIT_MS && !(isSettled() && this.present().length > 0); waitedMs += POLL_MS) {
      await sleep(POLL_MS);
    }
    return this.present();
  }

  /** Whether the one that is named, or else every one, has been silent for long enough to say so. */
  misses(id?: string): boolean {
    if (this.only !== undefined) return false;
    const times = id === undefined ? [...this.heardAt.values()] : [this.heardAt.get(id) ?? 0];
    return performance.now() - Math.max(this.startedAt, ...times) > MISSED_MS;
  }
}
