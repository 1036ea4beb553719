import { setTimeout as sleep } from 'node:timers/promises';
import {
  type InfrastructureReport,
  healthSubject,
  type HeardReport,
  type InstallationReport,
  REPORT_EVERY_MS,
  REPORT_LIFE_MS,
  type ServiceReport,
} from '#contracts/messages/health';
import type { ProjectorApi } from '#contracts/messages/projector';
import type { RpcClient } from '#messaging/rpc/rpc-client';
import { VERSION } from '#platform/version';

const FORGOTTEN_MS = 60_000;
const REPORTS_MAX = 10_000;
const PROBLEMS_MAX = 5;

/** What the gateway knows of the state of the other services. */
export class HealthService {
  private readonly reports = new Map<string, { readonly report: ServiceReport; readonly at: number }>();
  private readonly allHaveSpoken = sleep(1.5 * REPORT_EVERY_MS, undefined, { ref: false });

  constructor(
    private readonly rpc: RpcClient,
    private readonly projector: ProjectorApi,
    private readonly groundwork: () => Promise<InfrastructureReport>,
  ) {
    // The subject says which service speaks, since NATS checks that and not the message.
    for (const service of ['supervisor', 'projector', 'gateway', 'runner'] as const)
      rpc.subscribe(healthSubject(service, '*'), (news) => this.note(service, news as ServiceReport));
  }

  /** The services that requests need, of which none is ready. A runner is not among them: history can be read without. */
  async lacking(): Promise<('supervisor' | 'projector')[]> {
    if (this.rpc.isInProcess) return (await this.liveRuns()) ? [] : ['projector'];
    const ready = this.heard().filter(({ problems, silentMs }) => problems.length === 0 && silentMs < REPORT_LIFE_MS);
    return (['supervisor', 'projector'] as const).filter((needed) => !ready.some(({ service }) => service === needed));
  }

  async report(): Promise<InstallationReport> {
    const [groundwork, liveRuns] = await Promise.all([this.groundwork(), this.liveRuns()]);
    const services = this.rpc.isInProcess ? null : await this.allHaveSpoken.then(() => this.heard());
    return { version: VERSION, services, liveRuns, ...groundwork };
  }

  private liveRuns(): Promise<InstallationReport['liveRuns']> {
    return this.projector.live({}).then(
      ({ runs }) => runs.map(({ runId, runnerId }) => ({ runId, runnerId })),
      () => null,
    );
  }

  private note(service: ServiceReport['service'], { id, machine, version, problems }: ServiceReport): void {
    const report = {
      service,
      id: id.slice(0, 64),
      machine: machine.slice(0, 255),
      version: version.slice(0, 64),
      problems: problems.slice(0, PROBLEMS_MAX).map((problem) => problem.slice(0, 500)),
    };
    const key = `${service} ${report.id}`;
    if (!this.reports.has(key)) this.forgetTheSilent();
    if (this.reports.has(key) || this.reports.size < REPORTS_MAX)
      this.reports.set(key, { report, at: performance.now() });
  }

  private heard(): HeardReport[] {
    this.forgetTheSilent();
    return [...this.reports.values()].map(({ report, at }) => ({
      ...report,
      silentMs: Math.round(performance.now() - at),
    }));
  }

  private forgetTheSilent(): void {
    for (const [key, { at }] of this.reports) if (performance.now() - at > FORGOTTEN_MS) this.reports.delete(key);
  }
}
