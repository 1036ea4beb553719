import { rmSync } from 'node:fs';
import { mkdir, mkdtemp, realpath, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { AdapterName } from '#domain/adapter-names';
import type { Clock } from '#domain/clock';
import type { LaunchSpec } from '#domain/launch';
import type { ChannelCapabilities } from '#terminal';
import { LaunchRefused, type PreparedLaunch, type PrepareLaunch, type RequestListener } from './common/launch.js';
import { prepareClaude } from './claude/launch.js';
import { prepareCodex } from './codex/launch.js';
import { CommandLine } from './common/command-line.js';
import { prepareCopilot } from './copilot/launch.js';
import { prepareGemini } from './gemini/launch.js';
import { prepareOpenCode } from './opencode/launch.js';
import { prepareQwen } from './qwen/launch.js';
import { SCREEN_ONLY } from './common/screen-only.js';
import { taskArguments } from './common/task.js';
import { versionWarning } from './common/versions.js';

const PREPARERS: Partial<Record<AdapterName, PrepareLaunch>> = {
  claude: prepareClaude,
  codex: prepareCodex,
  copilot: prepareCopilot,
  gemini: prepareGemini,
  opencode: prepareOpenCode,
  qwen: prepareQwen,
  ...SCREEN_ONLY,
};

/** Their dialogs leave out tabs, escape sequences or what those enclose, so a command can look like another. */
const HIDE_TEXT: readonly AdapterName[] = ['codex', 'gemini', 'opencode', 'copilot', 'qwen'];

export interface Launch extends Omit<PreparedLaunch, 'reports' | 'sendsTask'> {
  readonly channel: ChannelCapabilities;
  /** Closes the channel and removes its files. */
  close(): void;
}

export interface LaunchOptions {
  readonly clock: Clock;
  readonly privateDir: string;
  readonly listener: RequestListener;
  readonly inputShown?: Promise<void>;
  /** Only the warnings are wanted, so nothing is written outside `privateDir`. */
  readonly rehearsal?: boolean;
}

/** Sets up an agent's flags and its structured channel for this launch alone. */
export async function prepareLaunch(
  spec: LaunchSpec,
  { clock, privateDir, listener, inputShown = Promise.resolve(), rehearsal }: LaunchOptions,
): Promise<Launch> {
  const closers: (() => void)[] = [];
  const onClose = (action: () => void) => closers.push(action);
  const close = () => closers.splice(0).forEach((action) => action());
  const temporaryFolder = async (wanted: string, prefix: string) => {
    const parent = rehearsal ? privateDir : wanted;
    await mkdir(parent, { recursive: true, mode: 0o700 });
    const folder = await mkdtemp(resolve(parent, prefix));
    onClose(() => removeQuietly(folder));
    return folder;
  };
  const privateFile = async (name: string, content: string) => {
    const folder = await temporaryFolder(privateDir, 'launch-');
    await writeFile(join(folder, name), content, { mode: 0o600 });
    return join(folder, name);
  };
  const here = ['', '.', spec.cwd, await realpath(spec.cwd).catch(() => spec.cwd)];
  const elsewhere = (folder: unknown) => (typeof folder === 'string' && !here.includes(folder) ? folder : undefined);
  try {
    const context = { clock, listener, inputShown, elsewhere, privateFile, temporaryFolder, onClose };
    const prepared = await PREPARERS[spec.adapter]?.(spec, context);
    const warnings = [...(prepared?.warnings ?? []), ...(await versionWarning(spec))];
    const confirmsCommands = HIDE_TEXT.includes(spec.adapter) && CommandLine.of(spec.argv, spec.adapter) !== undefined;
    const { argv, env } = prepared ?? spec;
    return {
      argv: prepared?.sendsTask ? argv : [...argv, ...taskArguments(spec)],
      env,
      warnings,
      reportsTurns: prepared?.reportsTurns,
      channel: { kinds: prepared?.reports ?? [], confirmsCommands },
      close,
    };
  } catch (cause) {
    close();
    if (cause instanceof LaunchRefused) throw cause;
    const why = cause instanceof Error ? cause.message : String(cause);
    throw new Error(
      `Could not set up ${spec.adapter} (${why}). Check that ${privateDir} is writable and loopback is up.`,
      { cause },
    );
  }
}

function removeQuietly(folder: string): void {
  try {
    rmSync(folder, { recursive: true, force: true });
  } catch {
    // The address in it is dead by now, so a leftover harms nobody.
  }
}
