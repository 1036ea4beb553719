import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import type { Archive } from '#archive/archive';
import { changesOf } from '#archive/changes';
import { segmentsOf, type Story, storyOf, tooLarge } from '#archive/story';
import { packageFile } from '#platform/package-file';
import { noteExport } from '../../client/archive/note-copy.js';
import { openArchive, protectedPaths } from '../../client/archive/open-archive.js';
import type { Settings } from '../../client/settings.js';
import { reportWritten, writeWhole } from '../../output/whole-file.js';

/** Output past this is embedded a compressed segment at a time. */
const INLINE_BYTES = 2 ** 20;
/** A browser holds the whole page in memory. */
const SEGMENT_CHARS_MAX = 256 * 2 ** 20;

/** Writes a run as one page that needs nothing else: it plays the terminals and the decisions together. */
export async function writeReplayPage(settings: Settings, runOrFile: string, file: string): Promise<void> {
  const archive = await openArchive(settings, runOrFile);
  const story = await storyOf(archive, INLINE_BYTES);
  const read = (name: string) => readFileSync(packageFile(`dist/replay-page/${name}`), 'utf8');
  const script = read('page.js');
  const allowed = `'sha256-${hash('sha256', script, 'base64')}'`;
  const parts: Record<string, string> = {
    head: `<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src ${allowed}">
<style>${read('page.css')}</style>`,
    scripts: `${dataElement('story', story)}
${dataElement('run-changes', await changesOf(archive))}
${await segmentElements(archive, story)}<script>${script}</script>`,
  };
  const page = read('page.html').replaceAll(/<!-- (\w+) -->/g, (_, name: string) => parts[name] ?? '');
  const target = await writeWhole(file, [page], await protectedPaths(settings, runOrFile));
  noteExport(settings, runOrFile, archive.runId, file);
  reportWritten(
    target,
    settings.json,
    { runId: story.runId, file },
    `Wrote the replay of run ${story.runId} to ${target.name}.`,
  );
}

/** No "<" is left in the data, so nothing that an agent wrote can end its element. */
function dataElement(id: string, data: object): string {
  return `<script type="application/json" id="${id}">${JSON.stringify(data).replaceAll('<', String.raw`\u003c`)}</script>`;
}

async function segmentElements(archive: Archive, { casts }: Story): Promise<string> {
  const listed = casts.flatMap(({ name, segments = [] }) => segments.map(({ index }) => ({ name, index })));
  if (listed.length === 0) return '';
  const read = await segmentsOf(archive);
  let elements = '';
  for (const { name, index } of listed) {
    const packed = gzipSync(JSON.stringify(await read(name, index))).toString('base64');
    elements += `<script type="text/plain" id="segment-${encodeURIComponent(name)}-${index}">${packed}</script>\n`;
    if (elements.length > SEGMENT_CHARS_MAX) throw tooLarge();
  }
  return elements;
}
