import { closeSync, constants, fstatSync, openSync, readFileSync, readlinkSync } from 'node:fs';
import { isInside } from '#domain/policy/path-glob';
import { whyUnmountable } from '#domain/sandbox/access';
import { ignoringErrors } from '#platform/errors';
import { decodeText } from '#platform/text';
import { real } from './mounts.js';
import { O_PATH } from './own-file.js';
import type { OwnFolders } from './roots.js';

/**
 * The user's settings, which the runner brings into a sandbox from outside. A launch's variables say where they are,
 * and any of them may be a link, so each is judged by where it really lies.
 */
export class UsersFiles {
  constructor(
    private readonly own: OwnFolders,
    /** Belay's own files and folders. */
    readonly withheld: readonly string[],
  ) {}

  /** Takes a real path. */
  mayShow(path: string): boolean {
    return !whyUnmountable(path, this.own) && !this.withheld.some((each) => isInside(real(each) ?? each, path));
  }

  /** Undefined unless it is a plain file in `within` that may be shown. It is checked once open, as a link may change. */
  read(path: string, within = '/'): string | undefined {
    const fd = ignoringErrors(() => openSync(path, O_PATH | constants.O_RDONLY));
    if (fd === undefined) return undefined;
    try {
      const open = `/proc/self/fd/${fd}`;
      const source = readlinkSync(open);
      return fstatSync(fd).isFile() && isInside(within, source) && this.mayShow(source)
        ? decodeText(readFileSync(open))
        : undefined;
    } finally {
      closeSync(fd);
    }
  }
}
