import { encodeEvent } from '#domain/run/model/envelope';
import type { RunEvent } from '#domain/run/model/events';
import { chain, type ChainEnd, type Commit, GENESIS_HASH } from '#journal';
import { retry } from '#platform/retry';
import type { SupervisorPorts } from '../ports/supervisor-ports.js';

/** Long enough to ride out another process's lock. */
const RETRY_FOR_MS = 10_000;
/** An election in NATS can take nine seconds, and a split vote as long again. */
const CLUSTER_RETRY_FOR_MS = 30_000;
const RETRY_EVERY_MS = 200;

type Ports = Pick<SupervisorPorts, 'clock' | 'entropy' | 'journal' | 'lease' | 'log' | 'seal' | 'notifyAppended'>;

/** How long a failing append is tried again. */
export function appendRetryMs({ lease }: Pick<Ports, 'lease'>): number {
  return lease ? CLUSTER_RETRY_FOR_MS : RETRY_FOR_MS;
}

/** 'conflict' means that another supervisor has the run. After 'failed' the commit may have been stored or not. */
export type Appended = 'appended' | 'conflict' | 'failed';

/** Appends to one run's stream in the journal, after the last event that this supervisor knows of. */
export class RunStream {
  constructor(
    private readonly runId: string,
    private readonly ports: Ports,
    private last: ChainEnd = { seq: 0, hash: GENESIS_HASH },
  ) {}

  get head(): ChainEnd {
    return { seq: this.last.seq, hash: this.last.hash };
  }

  /** If the run has ended, the last event is signed. Through the hash chain, that seal covers all before it. */
  async append(events: readonly RunEvent[], at: number, hasEnded = false): Promise<Appended> {
    const { runId, ports } = this;
    const stamp = (index: number) => ({ runId, seq: this.last.seq + index + 1, id: ports.entropy.uuid(), at });
    const bodies = events.map((event, index) => encodeEvent(event, stamp(index)));
    const sealed = hasEnded ? bodies.splice(-1) : [];
    const stored = chain(this.last, bodies);
    const previous = stored.at(-1) ?? this.last;
    stored.push(
      ...chain(
        previous,
        sealed.map((body) => ports.seal(body, previous.hash)),
      ),
    );
    const commit = { events: stored, closes: events.at(-1)?.type === 'RunEnded' };
    const beganAt = ports.clock.now();
    const result = await this.store(commit);
    if (result !== 'appended') return result;
    this.last = commit.events.at(-1) ?? this.last;
    ports.notifyAppended(runId, Math.max(0, ports.clock.now() - beganAt));
    return result;
  }

  private async store(commit: Commit): Promise<Appended> {
    const { clock, journal, log } = this.ports;
    const { runId } = this;
    const append = async (tries: number) => {
      if (tries === 2) log.info('An append to the journal failed, and is tried again', { runId });
      const result = await journal.append(runId, commit);
      // The conflict may be with an earlier try of this very commit, which failed but was stored.
      return result === 'conflict' && tries > 1 && (await this.isStored(commit)) ? 'appended' : result;
    };
    const forMs = appendRetryMs(this.ports);
    try {
      return await retry(append, { what: 'an append to the journal', forMs, everyMs: RETRY_EVERY_MS, clock, log });
    } catch (error) {
      log.error(`The journal of run ${runId} cannot be written, so the run is frozen`, error, { runId });
      return 'failed';
    }
  }

  private async isStored({ events: [first] }: Commit): Promise<boolean> {
    const [stored] = await this.ports.journal.read(this.runId, this.last.seq + 1, 1);
    return stored?.hash === first?.hash;
  }
}
