import type { JournalReport } from '#journal';

/** How often a service that runs in its own process reports its health. */
export const REPORT_EVERY_MS = 1000;
/** A report that is older than this no longer shows that the service works. */
export const REPORT_LIFE_MS = 4000;

/** The pattern of a service's health reports. Each runner has its own, so that it need not subscribe to the others'. */
export function healthSubject(service: string, runnerId: string): string {
  return service === 'runner' ? `health.runner.${runnerId}` : `health.${service}`;
}

export interface ServiceReport {
  readonly service: 'supervisor' | 'projector' | 'gateway' | 'runner';
  /** A runner's id. Any other service makes one up when it starts. */
  readonly id: string;
  readonly machine: string;
  readonly version: string;
  /** Why it cannot do its work. Empty if it is ready. */
  readonly problems: readonly string[];
}

export interface HeardReport extends ServiceReport {
  readonly silentMs: number;
}

export interface NatsNodeReport {
  readonly address: string;
  /** Missing if it could not be reached. */
  readonly version?: string;
  readonly problem?: string;
}

export interface CertificateReport {
  readonly of: string;
  readonly expiresAt: string;
}

/** The state of the journal, the NATS nodes and the certificates. */
export interface InfrastructureReport {
  readonly journal: JournalReport | { readonly problem: string };
  readonly nodes: readonly NatsNodeReport[];
  readonly certificates: readonly CertificateReport[];
}

export interface InstallationReport extends InfrastructureReport {
  readonly version: string;
  /** The services that reported in the last minute. Null if all four share the gateway's process. */
  readonly services: readonly HeardReport[] | null;
  /** Null if no projector answers. */
  readonly liveRuns: readonly { readonly runId: string; readonly runnerId: string }[] | null;
}
