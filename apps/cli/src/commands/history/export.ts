import { exportLines } from '#archive/export-lines';
import { displayLine } from '#domain/redaction/display';
import { noteExport } from '../../client/archive/note-copy.js';
import { openArchive, protectedPaths } from '../../client/archive/open-archive.js';
import type { Settings } from '../../client/settings.js';
import { printNotice } from '../../output/print.js';
import { Progress } from '../../output/progress.js';
import { reportWritten, writeWhole } from '../../output/whole-file.js';

export async function exportRun(
  settings: Settings,
  run: string,
  { out: file, cast }: { out: string; cast?: string },
): Promise<void> {
  if (cast !== undefined) return (await import('./export-cast.js')).exportCast(settings, run, cast, file);
  const archive = await openArchive(settings, run);
  const written = { runId: archive.runId, file, events: 0, recordings: 0 };
  const progress = new Progress(`Exporting ${archive.runId}`, archive.size);
  const lines = exportLines(archive, {
    wrote(what, count) {
      written[what] += count;
      progress.update(written.events);
    },
    warn: (message) => printNotice(displayLine(message, 400)),
  });
  const target = await writeWhole(file, lines, await protectedPaths(settings, run)).finally(() => progress.end());
  noteExport(settings, run, archive.runId, file);
  reportWritten(
    target,
    settings.json,
    written,
    `Wrote run ${written.runId} to ${target.name}: ${written.events} events, ${written.recordings} recording${written.recordings === 1 ? '' : 's'}.`,
  );
}
