import type { JournalReport } from '#journal';

/** How often a service in a process of its own says how it is. */
export const REPORT_EVERY_MS = 1000;
/** A report that is older than this says nothing of now. */
export const REPORT_LIFE_MS = 4000;

/** A private pattern. Each runner has its own, so that it need hear no other. */
export function healthSubject(service: string, runnerId: string): string {
  return service === 'runner' ? `health.runner.${runnerId}` : `health.${service}`;
}

export interface ServiceReport {
  readonly service: 'supervisor' | 'projector' | 'gateway' | 'runner';
  /** A runner's id. For the others, a name that lasts as long as the process. */
  readonly id: string;
  readonly machine: string;
  readonly version: string;
  /** Why it cannot do its work. With none it is ready. */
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

/** What the services stand on. */
export interface InfrastructureReport {
  readonly journal: JournalReport | { readonly problem: string };
  readonly nodes: readonly NatsNodeReport[];
  readonly certificates: readonly CertificateReport[];
}

export interface InstallationReport extends InfrastructureReport {
  readonly version: string;
  /** Those heard in the last minute. Null where all four share the gateway's process. */
  readonly services: readonly HeardReport[] | null;
  /** Null if no projector answers. */
  readonly liveRuns: readonly { readonly runId: string; readonly runnerId: string }[] | null;
}
