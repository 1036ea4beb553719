import { access, constants, lstat } from 'node:fs/promises';
import { dirname } from 'node:path/posix';
import { FILE_BYTES_MAX, type LeftOut } from '#domain/changes/patch';

/** An untracked folder over either limit, such as `node_modules`, would hold up every launch. */
const FOLDER_FILES_MAX = 5000;
const FOLDER_BYTES_MAX = 256 * 2 ** 20;
const STATS_AT_ONCE = 256;

/** Something that is not in the tree. `version` changes when it does. A folder's path ends in a slash. */
export interface Skipped {
  readonly why: LeftOut;
  readonly version: string;
}

interface Entry {
  readonly path: string;
  readonly size: number;
  readonly skipped?: Skipped;
}

/** Parts the files that git finds changed or new into those to hash and those to skip. Paths have a character for each byte. */
export async function selectFiles(top: string, changed: readonly string[], added: readonly string[]) {
  const skipped = new Map<string, Skipped>();
  const inspect = async (paths: readonly string[]) => {
    const entries: Entry[] = [];
    for (let at = 0; at < paths.length; at += STATS_AT_ONCE)
      entries.push(...(await Promise.all(paths.slice(at, at + STATS_AT_ONCE).map((path) => entryOf(top, path)))));
    for (const entry of entries) if (entry.skipped) skipped.set(entry.path, entry.skipped);
    return entries.filter((entry) => !entry.skipped);
  };
  const counted = added.map((path) => ({ path, size: 1 }));
  const few = withoutLargeFolders(counted, FOLDER_FILES_MAX, skipped).map(({ path }) => path);
  const light = withoutLargeFolders(await inspect(few), FOLDER_BYTES_MAX, skipped);
  return { paths: [...(await inspect(changed)), ...light].map(({ path }) => path), skipped };
}

async function entryOf(top: string, path: string): Promise<Entry> {
  const file = Buffer.concat([Buffer.from(`${top}/`), Buffer.from(path, 'latin1')]);
  const stats = await lstat(file).catch(() => undefined);
  if (!stats || stats.isSymbolicLink() || stats.isDirectory()) return { path, size: 0 };
  const { size, mtimeMs } = stats;
  const isReadable =
    stats.isFile() &&
    (await access(file, constants.R_OK).then(
      () => true,
      () => false,
    ));
  const why = !isReadable ? 'unreadable' : size > FILE_BYTES_MAX && 'large_file';
  return { path, size, ...(why && { skipped: { why, version: `${size} ${mtimeMs}` } }) };
}

/** Innermost first, so that a large folder does not cost the one around it. */
function withoutLargeFolders(entries: readonly Entry[], max: number, skipped: Map<string, Skipped>): readonly Entry[] {
  if (entries.reduce((sum, { size }) => sum + size, 0) <= max) return entries;
  const sizes = new Map<string, number>();
  const add = (path: string, size: number) => {
    for (let folder = dirname(path); folder !== '.'; folder = dirname(folder))
      sizes.set(folder, (sizes.get(folder) ?? 0) + size);
  };
  for (const { path, size } of entries) add(path, size);
  const large: string[] = [];
  for (const folder of [...sizes.keys()].sort((one, other) => other.length - one.length)) {
    const size = sizes.get(folder) ?? 0;
    if (size <= max) continue;
    add(folder, -size);
    large.push(`${folder}/`);
    skipped.set(`${folder}/`, { why: 'large_folder', version: String(size) });
  }
  return entries.filter(({ path }) => !large.some((folder) => path.startsWith(folder)));
}
