import { readlinkSync } from 'node:fs';
import { ignoringErrors } from '#platform/errors';
import type { Mount } from './mounts.js';
import type { SandboxUser } from './user.js';

export interface Walls {
  readonly bwrap: string;
  readonly user: SandboxUser;
  readonly mounts: readonly Mount[];
  /** The file that holds the seccomp filter. */
  readonly filter: string;
  readonly cwd: string;
}

/** Ctrl-C and a stop signal the whole process group, and only the agent should react. */
const OUTERMOST = `trap '' HUP INT QUIT TERM; exec "$@" 9<"$0"`;
/**
 * Waits for its command, and says nothing of how that ended. As process 1 it is reaped only once everything else in
 * the sandbox is gone, so nothing can write after bubblewrap has exited.
 */
const PARENT = ['/bin/sh', '-c', 'exec 8>&2 2>/dev/null; (exec "$@" 2>&8 8>&-); exit $?', 'sh'];
/** A program opens `/dev/stdout` anew, for which it must own the terminal or the pipe. */
const GIVE_STREAMS = `for fd in 0 1 2; do
  if [ -t $fd ] || [ -p /dev/fd/$fd ]; then streams="$streams /proc/$$/fd/$fd"; fi
done; [ -z "$streams" ] || chown "$0" $streams; exec "$@"`;

/** There is no `--new-session`, which would cut the agent off from its terminal's signals and size. */
const NAMESPACES = ['user', 'pid', 'net', 'ipc', 'uts', 'cgroup-try'].map((name) => `--unshare-${name}`);

/** The command that runs `argv` within the walls. */
export function confining(walls: Walls, argv: readonly string[]): string[] {
  const { user, filter, cwd } = walls;
  const { before, bwrap, mounts } = user.isOther ? asOtherUser(walls) : { ...walls, before: [] };
  return [
    ...['/bin/sh', '-c', OUTERMOST, filter, ...before],
    ...[bwrap, ...NAMESPACES, '--as-pid-1', '--die-with-parent', '--cap-drop', 'ALL', '--seccomp', '9'],
    ...['--proc', '/proc', '--dev', '/dev', ...mounts.flatMap(mountArguments)],
    ...mounts.flatMap(({ path, access, source }) => (access === 'hidden' && !source ? ['--remount-ro', path] : [])),
    ...['--remount-ro', '/', '--chdir', cwd, '--', ...PARENT, ...argv],
  ];
}

function mountArguments({ path, access, purpose, source }: Mount): string[] {
  if (source === null) return ['--tmpfs', path];
  const link = purpose === 'system' ? ignoringErrors(() => readlinkSync(path)) : undefined;
  if (link !== undefined) return ['--symlink', link, path];
  return [access === 'write' || access === 'private' ? '--bind' : '--ro-bind', source, path];
}

/**
 * Root starts the same sandbox as anyone, but as another user, who may not be able to walk to the folders that it is
 * to show. So an outer bubblewrap first mounts each of them where that user can. The shell between the two stays root,
 * since only root's death can kill another user's process.
 */
function asOtherUser({ bwrap, user, mounts: given }: Walls): { before: string[]; bwrap: string; mounts: Mount[] } {
  // AppArmor knows the system's own by its path.
  const inner = bwrap.startsWith('/usr/') || bwrap.startsWith('/bin/') ? bwrap : '/tmp/bwrap';
  const binds = inner === bwrap ? [] : ['--ro-bind', bwrap, inner];
  const mounts = given.map((mount, index) => {
    if (mount.source === null || mount.purpose === 'system') return mount;
    const source = `/tmp/${index}`;
    binds.push('--bind', mount.source, source);
    return { ...mount, source };
  });
  const before = [
    ...['/bin/sh', '-c', GIVE_STREAMS, String(user.uid)],
    ...[bwrap, '--die-with-parent', '--dev-bind', '/', '/', '--tmpfs', '/tmp', ...binds, '--chdir', '/', '--'],
    ...[...PARENT, 'setpriv', `--reuid=${user.uid}`, `--regid=${user.gid}`, '--clear-groups', '--inh-caps=-all', '--'],
  ];
  return { before, bwrap: inner, mounts };
}
