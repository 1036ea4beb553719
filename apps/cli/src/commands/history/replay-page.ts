import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { storyOf } from '#archive/story';
import { packageFile } from '#platform/package-file';
import { noteExport } from '../../client/archive/note-copy.js';
import { openArchive, protectedPaths } from '../../client/archive/open-archive.js';
import type { Settings } from '../../client/settings.js';
import { reportWritten, writeWhole } from '../../output/whole-file.js';

/** Writes a run as one page that needs nothing else: it plays the terminals and the decisions together. */
export async function writeReplayPage(settings: Settings, runOrFile: string, file: string): Promise<void> {
  const archive = await openArchive(settings, runOrFile);
  const story = await storyOf(archive);
  const read = (name: string) => readFileSync(packageFile(`dist/replay-page/${name}`), 'utf8');
  const script = read('page.js');
  const allowed = `'sha256-${hash('sha256', script, 'base64')}'`;
  const parts: Record<string, string> = {
    head: `<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src ${allowed}">
<style>${read('page.css')}</style>`,
    // No "<" is left in the data, so nothing that an agent printed can end its element.
    scripts: `<script type="application/json" id="story">${JSON.stringify(story).replaceAll('<', String.raw`\u003c`)}</script>
<script>${script}</script>`,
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
