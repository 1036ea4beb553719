import { foldArchive } from '#archive/archive';
import { RecordingReader } from '#archive/recording-reader';
import { RecordingIndex } from '#domain/projections/recording-index';
import { Failure } from '#platform/failure';
import { withoutStartLine } from '#terminal/recording/segment';
import { noteExport } from '../../client/archive/note-copy.js';
import { openArchive, protectedPaths } from '../../client/archive/open-archive.js';
import { sessionNamed } from '../../client/archive/screen-of.js';
import type { Settings } from '../../client/settings.js';
import { reportWritten, writeWhole } from '../../output/whole-file.js';

/** Writes one recording as plain asciicast. `name` is the recording's, or an agent's for that of its latest process. */
export async function exportCast(settings: Settings, runOrFile: string, name: string, file: string): Promise<void> {
  const archive = await openArchive(settings, runOrFile);
  const recordings = new RecordingIndex();
  const run = await foldArchive(archive, [recordings]);
  const indexed =
    recordings.all.find(({ recording }) => recording.name === name) ?? recordings.of(sessionNamed(run, name).recording);
  const noCast = (why: string) => new Failure('no_screen', `There is no cast of ${name}: ${why}.`);
  if (!indexed) throw noCast('it was not recorded');

  const reader = new RecordingReader(archive, indexed);
  async function* texts() {
    for (const index of reader.stretches.keys()) {
      const text = await reader.text(index);
      if (typeof text === 'string') throw noCast(text);
      yield withoutStartLine(text).toString();
    }
  }
  const target = await writeWhole(file, texts(), await protectedPaths(settings, runOrFile));
  noteExport(settings, runOrFile, run.id, file);
  const { name: recording } = indexed.recording;
  reportWritten(
    target,
    settings.json,
    { runId: run.id, recording, file },
    `Wrote ${recording} to ${target.name} as asciicast.`,
  );
}
