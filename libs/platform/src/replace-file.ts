import { closeSync, fchownSync, fsyncSync, openSync, renameSync, rmSync, writeFileSync } from 'node:fs';

/**
 * Writes and syncs a file whole or not at all, so that a failure leaves what was there before. A link in its place is
 * replaced, and not followed.
 *
 * write-file-atomic would not do: it ignores a short write, and leaves SIGXFSZ fatal, so that a limit on the size of
 * files would kill a server instead of freezing its runs.
 */
export function replaceFile(file: string, text: string, mode: number, owner?: { uid: number; gid: number }): void {
  const draft = `${file}.${process.pid}.new`;
  rmSync(draft, { force: true });
  try {
    const fd = openSync(draft, 'wx', mode);
    try {
      if (owner) fchownSync(fd, owner.uid, owner.gid);
      writeFileSync(fd, text);
      fsyncSync(fd);
    } finally {
      closeSync(fd);
    }
    renameSync(draft, file);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}
