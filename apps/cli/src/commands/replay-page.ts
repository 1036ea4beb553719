import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { placeInRecording } from '#domain/history/moments';
import { timelineEntry } from '#domain/history/timeline';
import type { Recording } from '#domain/run/events';
import { sessionOf } from '#domain/run/state';
import { agentView } from '#domain/views/views';
import { type Archive, foldArchive } from '../archive/archive.js';
import { openArchive } from '../archive/open-archive.js';
import { castOf } from '../archive/screens.js';
import { describeStatus } from '../output/agent-status.js';
import { Failure } from '../output/failure.js';
import { printResult } from '../output/print.js';
import { writeWhole } from '../output/whole-file.js';
import type { Settings } from '../settings.js';

/** A browser holds the whole page in memory. */
const STEPS_MAX = 100_000;
const OUTPUT_BYTES_MAX = 128 * 2 ** 20;

/** Writes a run as one page that needs nothing else: its terminals and decisions on one scrubber. */
export async function writeReplayPage(settings: Settings, runOrFile: string, file: string): Promise<void> {
  const story = await storyOf(await openArchive(settings, runOrFile));
  const read = (name: string) => readFileSync(createRequire(import.meta.url).resolve(name), 'utf8');
  const scripts = [read('@xterm/xterm').replace(/\/\/# sourceMappingURL=.*/, ''), read('#replay-page/page.js')];
  const allowed = scripts.map((script) => `'sha256-${hash('sha256', script, 'base64')}'`).join(' ');
  const parts: Record<string, string> = {
    head: `<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src ${allowed}">
<style>${read('@xterm/xterm/css/xterm.css')}${read('#replay-page/page.css')}</style>`,
    // No "<" is left in the data, so nothing that an agent printed can end its element.
    scripts: `<script type="application/json" id="story">${JSON.stringify(story).replaceAll('<', String.raw`\u003c`)}</script>
${scripts.map((script) => `<script>${script}</script>`).join('\n')}`,
  };
  await writeWhole(file, [
    read('#replay-page/page.html').replaceAll(/<!-- (\w+) -->/g, (_, name: string) => parts[name] ?? ''),
  ]);
  printResult(settings.json, { runId: story.runId, file }, `Wrote the replay of run ${story.runId} to ${file}.`);
}

async function storyOf(archive: Archive) {
  const tooLarge = new Failure(
    'run_too_large',
    'The run is too large for one page. Use `belay replay --at` and `--screen`.',
  );
  const steps: object[] = [];
  const recordings: Recording[] = [];
  const hashes = new Map<string, string>();
  const run = await foldArchive(archive, (event, before, after) => {
    const { type, data, seq } = event;
    if (type === 'ProcessStarted' && data.recording) recordings.push(data.recording);
    if (type === 'RecordingFinished') hashes.set(data.name, data.sha256);
    const at = Date.parse(event.at);
    const session = 'agentId' in data ? sessionOf(after, data.agentId) : undefined;
    const { tone, text } = timelineEntry(event, before) ?? {};
    const agent = session && {
      id: session.agent.agentId,
      status: describeStatus(agentView(after, session, false)),
      recording: session.recording?.name,
      // JSON has no Infinity.
      atMs: Math.min(placeInRecording(session, at), Number.MAX_SAFE_INTEGER),
    };
    if ((agent ?? text) && steps.push({ seq, at, tone, text, agent }) > STEPS_MAX) throw tooLarge;
  });

  let bytes = 0;
  const casts = [];
  for (const recording of recordings) {
    const cast = await castOf(archive, recording, hashes);
    const frames = (typeof cast === 'string' ? [] : cast.events).flatMap((event): [number, string | object][] => {
      if (event.type !== 'output') return event.type === 'resize' ? [[event.atMs, event.size]] : [];
      if ((bytes += event.bytes.length) > OUTPUT_BYTES_MAX) throw tooLarge;
      return [[event.atMs, new TextDecoder().decode(event.bytes)]];
    });
    casts.push({ ...recording, frames, ...(typeof cast === 'string' ? { absent: cast } : { size: cast.size }) });
  }
  const agents = run.sessions.map(({ agent: { agentId, command } }) => ({ id: agentId, command }));
  return { runId: run.id, startedAt: run.startedAt, agents, steps, casts };
}
