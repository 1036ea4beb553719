import { rmSync } from 'node:fs';
import { mkdir, mkdtemp, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { AdapterName } from '#domain/adapter-names';
import type { Clock } from '#domain/clock';
import type { LaunchSpec } from '#domain/launch';
import type { PreparedLaunch, PrepareLaunch, RequestListener } from './channel.js';
import { prepareClaude } from './claude.js';

const PREPARERS: Partial<Record<AdapterName, PrepareLaunch>> = { claude: prepareClaude };

export interface Launch extends PreparedLaunch {
  /** Closes the channel and removes its files. */
  close(): void;
}

/** Sets up an agent's flags and its structured channel for this launch alone. */
export async function prepareLaunch(
  spec: LaunchSpec,
  { clock, privateDir, listener }: { clock: Clock; privateDir: string; listener: RequestListener },
): Promise<Launch> {
  const closers: (() => void)[] = [];
  const onClose = (action: () => void) => closers.push(action);
  const close = () => closers.splice(0).forEach((action) => action());
  const privateFile = async (name: string, content: string) => {
    await mkdir(privateDir, { recursive: true, mode: 0o700 });
    const folder = await mkdtemp(resolve(privateDir, 'launch-'));
    onClose(() => removeQuietly(folder));
    await writeFile(join(folder, name), content, { mode: 0o600 });
    return join(folder, name);
  };
  try {
    const prepared = await PREPARERS[spec.adapter]?.(spec, { clock, listener, privateFile, onClose });
    return { argv: spec.argv, env: spec.env, warnings: [], hasChannel: false, ...prepared, close };
  } catch (cause) {
    close();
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
