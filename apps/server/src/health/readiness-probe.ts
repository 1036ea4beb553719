import { hostname } from 'node:os';
import { healthSubject, REPORT_EVERY_MS, REPORT_LIFE_MS, type ServiceReport } from '#contracts/messages/health';
import type { ServiceName } from '#contracts/service-names';
import { RpcClient } from '#messaging/rpc/rpc-client';
import type { Transport } from '#messaging/transport/transport';
import { describeError } from '#platform/errors';
import { systemEntropy } from '#platform/system';
import { VERSION } from '#platform/version';

/** A store that a service cannot work without, and a harmless read of it. */
export interface ReadinessCheck {
  readonly what: string;
  run(): Promise<unknown>;
}

interface CheckState {
  workedAt: number;
  failure: string | undefined;
  isRunning: boolean;
}

/** Whether a service in a process of its own can do its work. Only a recent success counts, so a hang shows too. */
export class ReadinessProbe {
  private readonly id: string;
  private readonly subject: string;
  private phase: 'starting' | 'serving' | 'stopping' = 'starting';
  private readonly states = new Map<ReadinessCheck, CheckState>();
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
    const failing = [...this.states].filter(([, { workedAt }]) => isStale(workedAt));
    return [
      ...(isStale(this.echoedAt) ? ['NATS does not answer.'] : []),
      ...failing.map(([{ what }, { failure = 'no answer' }]) => `It cannot read ${what} (${failure}).`),
    ];
  }

  /** Starts to run the checks and to report to the gateways. Receiving its own report back shows that NATS works. */
  async start(transport: Transport, checks: readonly ReadinessCheck[]): Promise<void> {
    const rpc = new RpcClient(transport);
    await rpc.connect();
    rpc.subscribe(this.subject, (received) => {
      if ((received as ServiceReport).id === this.id) this.echoedAt = performance.now();
    });
    // A service that has just started has just used NATS and all its stores.
    this.echoedAt = performance.now();
    for (const check of checks)
      this.states.set(check, { workedAt: performance.now(), failure: undefined, isRunning: false });
    this.phase = 'serving';
    const checkAndReport = () => {
      if (this.phase === 'serving') for (const [check, state] of this.states) void runCheck(check, state);
      const { service, id } = this;
      const report: ServiceReport = { service, id, machine: hostname(), version: VERSION, problems: this.problems() };
      rpc.emit(this.subject, report);
    };
    checkAndReport();
    setInterval(checkAndReport, REPORT_EVERY_MS).unref();
  }

  stopping(): void {
    this.phase = 'stopping';
  }
}

async function runCheck(check: ReadinessCheck, state: CheckState): Promise<void> {
  if (state.isRunning) return;
  state.isRunning = true;
  try {
    await check.run();
    Object.assign(state, { workedAt: performance.now(), failure: undefined });
  } catch (error) {
    state.failure = describeError(error);
  } finally {
    state.isRunning = false;
  }
}
