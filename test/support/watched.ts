import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Exit, LaunchSpec } from '#domain/launch';
import type { Answer } from '#domain/question';
import type { Activity, DetectedPrompt } from '#terminal';
import type { WriteStep } from '../../apps/runner/src/ports/agent-process.js';
import { spawnerIn } from './spawner.js';

const PATIENCE_MS = 60_000;
const WRITE_MS = 5_000;

export type Watched = Awaited<ReturnType<typeof watch>>;

/** Starts a real process under its adapter, with no runner above it, and keeps all that is reported. */
export async function watch(spec: Partial<LaunchSpec> & Pick<LaunchSpec, 'argv'>) {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'belay-watched-')));
  const privateDir = join(scratch, 'private');
  const cwd = spec.cwd ?? scratch;
  const seen = {
    prompts: [] as DetectedPrompt[],
    open: undefined as DetectedPrompt | undefined,
    activity: 'unknown' as Activity,
    output: [] as Uint8Array[],
    exit: undefined as Exit | undefined,
  };
  const env = { PATH: process.env.PATH ?? '', LANG: 'C.UTF-8', HOME: scratch };
  const agent = await spawnerIn(privateDir)(
    { cwd, env, adapter: 'generic', size: { cols: 100, rows: 30 }, patterns: [], secrets: [], ...spec },
    {
      calls: { gateProved() {}, called: ({ hold }) => hold?.release(), callEnded() {}, asked() {}, abandoned() {} },
      opened: (prompt) => seen.prompts.push((seen.open = prompt)),
      closed: () => (seen.open = undefined),
      typedUnseen() {},
      activity: (activity) => (seen.activity = activity),
      output: (bytes) => seen.output.push(bytes),
      exited: (exit) => (seen.exit = exit),
    },
  );

  async function until<T>(probe: () => T): Promise<NonNullable<T>> {
    for (const end = Date.now() + PATIENCE_MS; Date.now() < end; await sleep(10)) {
      const found = probe();
      if (found) return found;
    }
    throw new Error(`Waited in vain for ${probe.toString()}. The screen:\n${agent.screenText()}`);
  }

  async function write(steps: readonly WriteStep[] | undefined): Promise<void> {
    if (!steps) throw new Error('The adapter has no steps for this.');
    for (const { afterMs, ready, obstacle, send } of steps) {
      await sleep(afterMs);
      await agent.refresh();
      await until(() => !obstacle?.() && (ready?.() ?? true));
      const written = await send(WRITE_MS);
      if (written !== 'all') throw new Error(`Of a step, ${written} was written. The screen:\n${agent.screenText()}`);
    }
  }

  let returned = 0;
  return {
    agent,
    seen,
    cwd,
    privateDir,
    until,
    /** The question of the first prompt that was not returned before. */
    next: async () => (await until(() => seen.prompts[returned] && seen.prompts[returned++])).question,
    async answer(answer: Answer) {
      await sleep(seen.open?.guardMs ?? 0);
      await agent.refresh();
      await write(agent.stepsForAnswer(answer));
    },
    send: (text: string) => write(agent.stepsForLine(text)),
    shows: (text: string) => until(() => agent.screenText().includes(text)),
    async end() {
      await agent.stop();
      agent.dispose();
      rmSync(scratch, { recursive: true, force: true });
    },
  };
}
