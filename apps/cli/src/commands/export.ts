import type { Archive } from '#archive/archive';
import {
  type EndLine,
  eventLine,
  FORMAT,
  FORMAT_VERSION,
  type Header,
  type RecordingLine,
} from '#archive/export-format';
import { decodeEvent } from '#domain/run/envelope';
import { openArchive } from '../archive/open-archive.js';
import { printResult, tell } from '../output/print.js';
import { Progress } from '../output/progress.js';
import { writeWhole } from '../output/whole-file.js';
import type { Settings } from '../settings.js';

const PIECE_CHARS = 64 * 1024;

export async function exportRun(settings: Settings, run: string, file: string): Promise<void> {
  const archive = await openArchive(settings, run);
  const written = { runId: archive.runId, file, events: 0, recordings: 0 };
  const progress = new Progress(`Exporting ${archive.runId}`, archive.size);
  await writeWhole(file, linesOf(archive, written, progress)).finally(() => progress.end());
  printResult(
    settings.json,
    written,
    `Wrote run ${written.runId} to ${file}: ${written.events} events, and recordings: ${written.recordings}.`,
  );
}

/** The events go out as they are stored, sound or not, so that a damaged run can be handed over as evidence too. */
async function* linesOf(
  archive: Archive,
  written: { events: number; recordings: number },
  progress: Progress,
): AsyncGenerator<string> {
  const line = (value: Header | RecordingLine | EndLine | { ledger: object }) => `${JSON.stringify(value)}\n`;
  yield line({ format: FORMAT, version: FORMAT_VERSION, runId: archive.runId, exportedAt: new Date().toISOString() });

  const recordings: string[] = [];
  for await (const page of archive.events()) {
    for (const stored of page.filter(({ body }) => body.includes('"type":"ProcessStarted"'))) {
      const event = decodeEvent(stored);
      if (event.type === 'ProcessStarted' && event.data.recording) recordings.push(event.data.recording.name);
    }
    yield page.map((stored) => `${eventLine(stored)}\n`).join('');
    progress.update((written.events += page.length));
  }
  for await (const ledger of archive.ledger()) yield line({ ledger });

  for (const recording of recordings) {
    const bytes = await archive.recording(recording);
    if (bytes === 'expired') yield line({ recording, expired: true });
    if (typeof bytes === 'string') {
      tell(`Recording ${recording} is ${bytes}, so the export lacks it.`);
      continue;
    }
    const text = bytes.toString();
    for (let at = 0; at < text.length; at += PIECE_CHARS)
      yield line({ recording, text: text.slice(at, at + PIECE_CHARS) });
    written.recordings++;
  }
  yield line({ end: { events: written.events } });
}
