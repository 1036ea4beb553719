import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { appendFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import type { Archive } from '#archive/archive';
import { exportLines } from '#archive/export-lines';
import { codeSpan, markdownSummary } from '#archive/summary';
import { displayLine } from '#domain/redaction/display';
import { describeError } from '#platform/errors';
import { Failure } from '#platform/failure';
import { pollUntil } from '#platform/retry';
import { fetchRun } from '../../client/archive/fetched-run.js';
import { noteExport } from '../../client/archive/note-copy.js';
import { openArchive, protectedPaths } from '../../client/archive/open-archive.js';
import type { Started } from '../../client/choose-server.js';
import type { Gateway } from '../../client/gateway.js';
import type { Settings } from '../../client/settings.js';
import { printNotice } from '../../output/print.js';
import { describeFailure } from '../../output/report-failure.js';
import { refuseIfProtected, writeWhole } from '../../output/whole-file.js';

/** A run ends a moment after its agent, once the processes that the agent left behind are gone. */
const END_WAIT = { what: 'waiting for the run to end', forMs: 5000, everyMs: 50, finishLastTry: true };

/** The files that a job leaves behind, however it ends. */
export interface ReportFiles {
  readonly export?: string;
  readonly summary?: string;
}

export interface JobEnd {
  readonly exitCode: number;
  readonly cancelledBy?: string;
}

type JobOutcome = JobEnd | { readonly error: unknown };

/** A path that cannot be written is refused before the run starts, and not after an hour's work. */
export async function checkReportFiles(settings: Settings, files: ReportFiles): Promise<void> {
  const given = [files.export, files.summary].filter((file) => file !== undefined);
  if (new Set(given.map((file) => resolve(file))).size < given.length)
    throw new Failure('usage', '--export and --summary need a file each, and were given the same one.');
  for (const file of given) {
    checkWritable(file);
    refuseIfProtected(file, await protectedPaths(settings, 'last'));
  }
}

/** Never throws: it prints what could not be written, and resolves to whether every file was. */
export async function writeReport(settings: Settings, files: ReportFiles, outcome: JobOutcome, started?: Started) {
  const runId = started?.launched?.runId;
  const archive =
    started && runId
      ? readRun(settings, runId, started.server.gateway)
      : Promise.reject(new Error('the agent was not started'));
  const written = await Promise.all([
    attempt(files.export, async (file) => writeExport(settings, file, await archive)),
    attempt(files.summary, async (file) => {
      const words = await inWords(outcome);
      const summary = await archive
        .then((found) => markdownSummary(found, words))
        .catch((error: unknown) => {
          const why = runId ? ` Its journal cannot be read: ${codeSpan(describeError(error))}` : '';
          return `### Belay run ${runId ?? 'not started'}\n\n${words}${why}\n`;
        });
      await appendFile(file, `\n${summary}`);
    }),
  ]);
  return written.every(Boolean);
}

async function readRun(settings: Settings, runId: string, gateway: Gateway): Promise<Archive> {
  try {
    await pollUntil(async () => (await gateway.get('/api/runs/{run}', { run: runId })).status === 'ended', END_WAIT);
    return await fetchRun(gateway, runId);
  } catch (error) {
    if (settings.url !== undefined) throw error;
    // A background server stops with its last run, so the run is read from the data folder.
    return openArchive(settings, runId);
  }
}

async function writeExport(settings: Settings, file: string, archive: Archive): Promise<void> {
  const warn = (message: string) => printNotice(displayLine(message, 400));
  const lines = exportLines(archive, { wrote: () => undefined, warn });
  await writeWhole(file, lines, await protectedPaths(settings, archive.runId));
  noteExport(settings, archive.runId, archive.runId, file);
}

function checkWritable(file: string): void {
  try {
    if (file === '' || file === '-') throw new Error('it names no file');
    if (statSync(file, { throwIfNoEntry: false })?.isDirectory()) throw new Error('it is a folder');
    accessSync(existsSync(file) ? file : dirname(file), constants.W_OK);
  } catch (error) {
    throw new Failure('usage', `"${file}" cannot be written (${describeError(error)}). Choose another place.`);
  }
}

async function attempt(file: string | undefined, write: (file: string) => Promise<void>): Promise<boolean> {
  try {
    if (file !== undefined) await write(file);
    return true;
  } catch (error) {
    printNotice(`${file ?? ''} was not written: ${(await describeFailure(error)).message}`);
    return false;
  }
}

async function inWords(outcome: JobOutcome): Promise<string> {
  if ('error' in outcome) {
    const { code, message } = await describeFailure(outcome.error);
    return `**Failed:** ${codeSpan(`${code}: ${message}`)}`;
  }
  if (outcome.cancelledBy !== undefined) return `**Cancelled** by ${outcome.cancelledBy}.`;
  return outcome.exitCode === 0 ? '**Exit code 0.**' : `**Failed** with exit code ${outcome.exitCode}.`;
}
