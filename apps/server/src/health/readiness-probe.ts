import { hostname } from 'node:os';
import { healthSubject, REPORT_EVERY_MS, REPORT_LIFE_MS, type ServiceReport } from '#contracts/messages/health';
import { describeError } from '#platform/errors';
import { systemEntropy } from '#platform/system';
import { RpcClient } from '#messaging/rpc/rpc-client';
import type { Transport } from '#messaging/transport/transport';
import { VERSION } from '#platform/version';
import type { ServiceName } from '../serving/server.js';

/** Something that a service cannot work without, and a harmless use of it. */
export interface ReadinessCheck {
  readonly what: string;
  use(): Promise<unknown>;
}

interface Watch {
  workedAt: number;
  failure: string | undefined;
  isInUse: boolean;
}

/** Whether a service in a process of its own can do its work. Only a recent success counts, so a hang shows too. */
export class ReadinessProbe {
  private readonly id: string;
  private readonly subject: string;
  private phase: 'starting' | 'serving' | 'stopping' = 'starting';
  private readonly watches = new Map<ReadinessCheck, Watch>();
  private echoedAt = -Infinity;

  constructor(
    private readonly service: ServiceName,
    runnerId: string,
  ) {
    this.id = service === 'runner' ? runnerId : systemEntropy.token(8);
    this.subject = healthSubject(service, runnerId);
  }

  problems(): string[] {
    if (this.phase !== 'serving') return [`It is ${this.phase}.`];
    const isStale = (at: number) => performance.now() - at > REPORT_LIFE_MS;
    const unmet = [...this.watches].filter(([, { workedAt }]) => isStale(workedAt));
    return [
      ...(isStale(this.echoedAt) ? ['NATS does not answer.'] : []),
      ...unmet.map(([{ what }, { failure = 'no answer' }]) => `It cannot read ${what} (${failure}).`),
    ];
  }

  /** From now on it tries its needs, and tells the gateways. Hearing its own report shows that NATS works. */
  async serve(transport: Transport, needs: readonly ReadinessCheck[]): Promise<void> {
    const link = new RpcClient(transport);
    await link.connect();
    link.subscribe(this.subject, (news) => {
      if ((news as ServiceReport).id === this.id) this.echoedAt = performance.now();
    });
    // A service that has just started has just used all of them.
    this.echoedAt = performance.now();
    for (const need of needs)
      this.watches.set(need, { workedAt: performance.now(), failure: undefined, isInUse: false });
    this.phase = 'serving';
    const beat = () => {
      if (this.phase === 'serving') for (const [need, watch] of this.watches) void tryNeed(need, watch);
      const { service, id } = this;
      const report: ServiceReport = { service, id, machine: hostname(), version: VERSION, problems: this.problems() };
      link.emit(this.subject, report);
    };
    beat();
    setInterval(beat, REPORT_EVERY_MS).unref();
  }

  stopping(): void {
    this.phase = 'stopping';
  }
}

async function tryNeed(need: ReadinessCheck, watch: Watch): Promise<void> {
  if (watch.isInUse) return;
  watch.isInUse = true;
  try {
    await need.use();
    Object.assign(watch, { workedAt: performance.now(), failure: undefined });
  } catch (error) {
    watch.failure = describeError(error);
  } finally {
    watch.isInUse = false;
  }
}
