import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, open, readdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { errorCode } from '#platform/errors';
import { CLAIM_KEPT_MS, type Claims } from './claims.js';

/** A file for each claim. Only one process can create a file, whatever else shares the folder. */
export class FileClaims implements Claims {
  constructor(private readonly folder: string) {}

  async open(existing: readonly string[]): Promise<void> {
    const { folder } = this;
    if (existsSync(folder)) return;
    await mkdir(dirname(folder), { recursive: true, mode: 0o700 });
    // Moved into place whole, so that a crash cannot leave a store that lacks some of the existing prompts.
    const draft = await mkdtemp(`${folder}.new-`);
    try {
      for (const promptId of existing) await writeFile(fileOf(draft, promptId), '', { mode: 0o600 });
      await sync(draft);
      await rename(draft, folder);
      await sync(dirname(folder));
    } finally {
      await rm(draft, { recursive: true, force: true });
    }
  }

  async claim(id: string, note = ''): Promise<boolean> {
    try {
      await writeFile(fileOf(this.folder, id), note, { flag: 'wx', mode: 0o600, flush: true });
    } catch (error) {
      if (errorCode(error) === 'EEXIST') return false;
      throw error;
    }
    await sync(this.folder);
    return true;
  }

  noteOf(id: string): Promise<string | undefined> {
    return readFile(fileOf(this.folder, id), 'utf8').catch((error: unknown) => {
      if (errorCode(error) === 'ENOENT') return undefined;
      throw error;
    });
  }

  async prune(now: number): Promise<void> {
    for (const name of await readdir(this.folder)) {
      const file = join(this.folder, name);
      if ((await stat(file)).mtimeMs < now - CLAIM_KEPT_MS) await rm(file, { force: true });
    }
  }
}

function fileOf(folder: string, promptId: string): string {
  return join(folder, encodeURIComponent(promptId));
}

async function sync(folder: string): Promise<void> {
  const handle = await open(folder, 'r');
  await handle.sync().finally(() => handle.close());
}
