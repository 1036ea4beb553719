import { execFile } from 'node:child_process';
import { lchownSync, lstatSync, mkdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { gitPath } from '#platform/git-path';

/** With these a command still reaches every folder, such as a worktree in root's data folder. */
const KEEPS_ACCESS = ['--securebits=+no_setuid_fixup', '--inh-caps=+dac_override', '--ambient-caps=+dac_override'];

/**
 * What root runs a command through, so that the files which it makes belong to this folder's owner. Empty for any other
 * user, and where root cannot change its user.
 */
export async function asOwnerOf(folder: string): Promise<string[]> {
  const { uid, gid } = statSync(folder);
  if (process.getuid?.() !== 0 || uid === 0) return [];
  const flags = [`--reuid=${uid}`, `--regid=${gid}`, '--clear-groups', ...KEEPS_ACCESS, '--'];
  return promisify(execFile)('setpriv', [...flags, 'true'], { env: { PATH: gitPath() } }).then(
    () => ['setpriv', ...flags],
    () => [],
  );
}

/** Makes the folder if it is missing, for the owner of its parent. */
export function makeFolderIn(parent: string, name: string): void {
  const [owner, folder] = [statSync(parent, { throwIfNoEntry: false }), join(parent, name)];
  if (!owner || lstatSync(folder, { throwIfNoEntry: false })) return;
  mkdirSync(folder, { recursive: true });
  if (process.getuid?.() === 0) lchownSync(folder, owner.uid, owner.gid);
}
