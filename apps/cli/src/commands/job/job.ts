import type { Started } from '../../client/choose-server.js';
import type { Settings } from '../../client/settings.js';
import type { JobOutcome, JobReport, ReportFiles } from './report.js';

/** The code that writes a report is loaded only if one is wanted. */
export async function prepareReport(settings: Settings, files: ReportFiles): Promise<JobReport | undefined> {
  if ((files.export ?? files.summary) === undefined) return undefined;
  return (await import('./report.js')).JobReport.prepare(settings, files);
}

/** Writes the report before a private server stops, and then resolves to the exit code or throws the job's error. */
export async function finishJob(
  outcome: JobOutcome,
  started: Started | undefined,
  report: JobReport | undefined,
): Promise<number> {
  const { server, launched } = started ?? {};
  const isReported = await report?.write(outcome, server && launched && { ...launched, gateway: server.gateway });
  await server?.release();
  if ('error' in outcome) throw outcome.error;
  return outcome.exitCode === 0 && isReported === false ? 1 : outcome.exitCode;
}
