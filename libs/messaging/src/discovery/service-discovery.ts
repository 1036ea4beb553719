import { RUNNER_ID } from '#contracts/messages/runner-ids';
import { aliveSubject, type Replicated } from '#contracts/subjects';
import { pollUntil } from '#platform/retry';
import type { RpcClient } from '../rpc/rpc-client.js';

const HEARTBEAT_MS = 500;
const PRESENT_MS = 2500;
const MISSED_MS = 5000;
const FORGOTTEN_MS = 60_000;
const WAIT_MS = 5000;
const POLL_MS = 25;

/** Announces this process twice a second, until the returned function is called. */
export function startHeartbeat(rpc: RpcClient, kind: Replicated, id: string): () => void {
  const beat = () => rpc.emit(aliveSubject(kind), { id });
  beat();
  const timer = setInterval(beat, HEARTBEAT_MS).unref();
  return () => clearInterval(timer);
}

/** Tracks the heartbeats of supervisors or of runners. It only says where to send a request: no guarantee rests on it. */
export class ServiceDiscovery {
  private readonly lastHeartbeatAt = new Map<string, number>();
  private readonly startedAt = performance.now();
  /** Set when all services share one process, where there is one of each kind and no heartbeat. */
  private readonly inProcessId: string | undefined;

  constructor(
    rpc: RpcClient,
    private readonly kind: Replicated,
    ownId: string,
  ) {
    this.inProcessId = rpc.isInProcess ? ownId : undefined;
    rpc.subscribe(aliveSubject(kind), (heartbeat) => {
      const { id } = heartbeat as { id: unknown };
      // The id becomes one token of a NATS subject, so it must hold no dot or wildcard.
      if (typeof id === 'string' && RUNNER_ID.test(id)) this.lastHeartbeatAt.set(id, performance.now());
    });
  }

  /** The ids with a recent heartbeat. If all fell silent together the network is the likelier cause, so they stay. */
  present(): string[] {
    if (this.inProcessId !== undefined) return [this.inProcessId];
    for (const [id, at] of this.lastHeartbeatAt)
      if (performance.now() - at > FORGOTTEN_MS) this.lastHeartbeatAt.delete(id);
    const latest = Math.max(...this.lastHeartbeatAt.values());
    return [...this.lastHeartbeatAt].filter(([, at]) => latest - at < PRESENT_MS).map(([id]) => id);
  }

  /** As `present`, but waits for a full round of heartbeats after our start, and a few seconds if there is none. */
  async anyPresent(): Promise<string[]> {
    const isSettled = () => this.inProcessId !== undefined || performance.now() - this.startedAt > HEARTBEAT_MS * 1.5;
    const options = { what: `waiting for a ${this.kind}`, forMs: WAIT_MS, everyMs: POLL_MS };
    await pollUntil(() => isSettled() && this.present().length > 0, options);
    return this.present();
  }

  /** True if that process, or with no id every one, has been silent for long enough to report it as unavailable. */
  misses(id?: string): boolean {
    if (this.inProcessId !== undefined) return false;
    const times = id === undefined ? [...this.lastHeartbeatAt.values()] : [this.lastHeartbeatAt.get(id) ?? 0];
    return performance.now() - Math.max(this.startedAt, ...times) > MISSED_MS;
  }
}
