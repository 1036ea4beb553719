import { execFile } from 'node:child_process';
import { lchownSync, readdirSync, statSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { ignoringErrors } from '#platform/errors';

export interface SandboxUser {
  readonly name: string;
  readonly uid: number;
  readonly gid: number;
  /** It is not the runner's own user. */
  readonly isOther: boolean;
}

/** Whom an agent runs as. Only root can run one as another user, and root must. */
export async function sandboxUser(wanted: string | null): Promise<SandboxUser> {
  const [uid = 0, gid = 0] = [process.getuid?.(), process.getgid?.()];
  if (uid !== 0) return { name: ignoringErrors(() => userInfo().username) ?? String(uid), uid, gid, isOther: false };
  if (wanted === null)
    throw new Error(
      'Belay runs as root, whom a sandbox does not hold. Set `sandbox.user` in the config to an unprivileged user who may write the workspace, or run Belay as one.',
    );
  const { stdout } = await promisify(execFile)('getent', ['passwd', wanted]).catch(() => ({ stdout: '' }));
  const [name, , otherUid, otherGid] = stdout.split(':');
  if (!name)
    throw new Error(`\`sandbox.user\` is "${wanted}", and this machine has no such user. Create it, or name another.`);
  if (Number(otherUid) === 0 || Number(otherGid) === 0)
    throw new Error(`\`sandbox.user\` is "${wanted}", who is root or in root's group. Name an unprivileged user.`);
  return { name, uid: Number(otherUid), gid: Number(otherGid), isOther: true };
}

export function warnIfNotTheirs({ name, uid, gid, isOther }: SandboxUser, workspace: string): string[] {
  const owner = statSync(workspace);
  const writes = owner.uid === uid || owner.mode & (owner.gid === gid ? 0o020 : 0o002);
  return isOther && !writes
    ? [`The agent runs as ${name}, who may not write ${workspace}. Give it to them with chown.`]
    : [];
}

/** Hands over a folder that the runner has made, with all in it. Nothing confined may be using it yet. */
export function giveTo(user: SandboxUser, folder: string): void {
  if (!user.isOther) return;
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    if (entry.isDirectory()) giveTo(user, join(folder, entry.name));
    else lchownSync(join(folder, entry.name), user.uid, user.gid);
  }
  lchownSync(folder, user.uid, user.gid);
}
