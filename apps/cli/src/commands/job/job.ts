import { type Launch, launchOnServer, type Started } from '../../client/choose-server.js';
import type { Settings } from '../../client/settings.js';
import type { JobEnd, ReportFiles } from './report.js';

/** The flags that `run` and `plan run` share. */
export interface JobFlags extends ReportFiles {
  readonly detach?: boolean;
  /** In milliseconds. */
  readonly promptTimeout?: number;
}

/** Runs work that may launch one run. However it ends, the report is written before a private server stops. */
export async function runJob(
  settings: Settings,
  files: ReportFiles,
  work: (launch: (request: Launch) => Promise<Started>) => Promise<JobEnd>,
): Promise<number> {
  const report = (files.export ?? files.summary) === undefined ? undefined : await import('./report.js');
  await report?.checkReportFiles(settings, files);
  let started: Started | undefined;
  const launch = async (request: Launch) => (started = await launchOnServer(settings, request));
  const outcome = await work(launch).catch((error: unknown) => ({ error }));
  const isReported = await report?.writeReport(settings, files, outcome, started);
  await started?.server.release();
  if ('error' in outcome) throw outcome.error;
  return outcome.exitCode === 0 && isReported === false ? 1 : outcome.exitCode;
}

/** Aborts with the signal's name. A second SIGINT or SIGTERM exits at once, without waiting for the run to end. */
export function cancelOnSignals(cancel: AbortController, exitCodeFor: (signal: string) => number): void {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(signal, () =>
      cancel.signal.aborted && signal !== 'SIGHUP' ? process.exit(exitCodeFor(signal)) : cancel.abort(signal),
    );
  }
}
