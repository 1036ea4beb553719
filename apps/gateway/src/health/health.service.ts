import { setTimeout as sleep } from 'node:timers/promises';
import { Inject, Injectable } from '@nestjs/common';
import {
  healthSubject,
  type HeardReport,
  type InstallationReport,
  REPORT_EVERY_MS,
  REPORT_LIFE_MS,
  type ServiceReport,
} from '#contracts/messages/health';
import { RpcClient } from '#messaging/rpc/rpc-client';
import { describeError } from '#platform/errors';
import { logFailure } from '#platform/retry';
import { VERSION } from '#platform/version';
import { BackendService } from '../shared/backend.service.js';
import { GATEWAY_OPTIONS, type GatewayOptions } from '../shared/gateway-options.js';

const FORGET_AFTER_MS = 60_000;
const REPORTS_MAX = 10_000;
const PROBLEMS_MAX = 5;

/** Collects the health reports that the services broadcast. */
@Injectable()
export class HealthService {
  private readonly reports = new Map<string, { readonly report: ServiceReport; readonly at: number }>();
  private readonly firstReportsDue = sleep(1.5 * REPORT_EVERY_MS, undefined, { ref: false });

  constructor(
    private readonly rpc: RpcClient,
    private readonly backend: BackendService,
    @Inject(GATEWAY_OPTIONS) private readonly options: GatewayOptions,
  ) {
    // The kind of service is taken from the subject, since NATS checks who may publish there but not what they say.
    for (const service of ['supervisor', 'projector', 'gateway', 'runner'] as const)
      rpc.subscribe(healthSubject(service, '*'), (report) => this.record(service, report as ServiceReport));
  }

  /** The kinds of service that requests need and that have no ready instance. History can be read without a runner. */
  async unreadyServices(): Promise<('supervisor' | 'projector')[]> {
    if (this.rpc.isInProcess) {
      const failure = await this.options.checkSupervisor?.().then(() => undefined, describeError);
      if (failure !== undefined) return ['supervisor'];
      return (await this.liveRuns()) ? [] : ['projector'];
    }
    const ready = this.recentReports().filter(
      ({ problems, silentMs }) => problems.length === 0 && silentMs < REPORT_LIFE_MS,
    );
    return (['supervisor', 'projector'] as const).filter((needed) => !ready.some(({ service }) => service === needed));
  }

  async report(): Promise<InstallationReport> {
    const [infrastructure, liveRuns] = await Promise.all([this.options.inspectInfrastructure(), this.liveRuns()]);
    const services = this.rpc.isInProcess ? null : await this.firstReportsDue.then(() => this.recentReports());
    return { version: VERSION, services, liveRuns, ...infrastructure };
  }

  private async liveRuns(): Promise<InstallationReport['liveRuns']> {
    const live = await this.backend.projector.live({}).catch(logFailure(this.options.log, 'Listing the live runs'));
    return live?.runs.map(({ runId, runnerId }) => ({ runId, runnerId })) ?? null;
  }

  private record(service: ServiceReport['service'], { id, machine, version, problems }: ServiceReport): void {
    const report = {
      service,
      id: id.slice(0, 64),
      machine: machine.slice(0, 255),
      version: version.slice(0, 64),
      problems: problems.slice(0, PROBLEMS_MAX).map((problem) => problem.slice(0, 500)),
    };
    const key = `${service} ${report.id}`;
    if (!this.reports.has(key)) this.dropStaleReports();
    if (this.reports.has(key) || this.reports.size < REPORTS_MAX)
      this.reports.set(key, { report, at: performance.now() });
  }

  private recentReports(): HeardReport[] {
    this.dropStaleReports();
    return [...this.reports.values()].map(({ report, at }) => ({
      ...report,
      silentMs: Math.round(performance.now() - at),
    }));
  }

  private dropStaleReports(): void {
    for (const [key, { at }] of this.reports) if (performance.now() - at > FORGET_AFTER_MS) this.reports.delete(key);
  }
}
