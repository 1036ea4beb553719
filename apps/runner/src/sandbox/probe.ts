import { execFile } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describeError, ignoringErrors } from '#platform/errors';
import { findProgram } from '#platform/find-program';
import { confining, type Walls } from './bubblewrap.js';
import { Mounts } from './mounts.js';
import { seccompFilter } from './seccomp.js';
import { mountSystem } from './toolchains.js';
import { sandboxUser } from './user.js';

const TIMEOUT_MS = 6000;
/** For the programs that run before the walls stand. */
export const SYSTEM_PATH = '/usr/bin:/bin:/usr/sbin:/sbin:/run/current-system/sw/bin';

/** What this machine builds a sandbox from. */
export type Builder = Pick<Walls, 'bwrap' | 'user'> & { readonly filter: Buffer };

/** Starts a real sandbox, as the user that the config names. Rejects with the cause and the fix. */
export async function probeSandbox(wantedUser: string | null): Promise<Builder> {
  if (process.platform !== 'linux')
    throw new Error(
      `The sandbox needs Linux, and this is ${process.platform}. Run Belay in a Linux machine, or turn the sandbox off.`,
    );
  const filter = seccompFilter();
  if (!filter)
    throw new Error(`The sandbox needs an x64 or arm64 processor, and this is ${process.arch}. Turn it off.`);
  const PATH = (process.env.PATH ?? SYSTEM_PATH)
    .split(':')
    .filter((folder) => folder.startsWith('/'))
    .join(':');
  const bwrap = ignoringErrors(() => findProgram('bwrap', '/', { PATH }));
  if (!bwrap)
    throw new Error(
      'bubblewrap is not installed: there is no `bwrap` on the PATH. Install it, as with `apt install bubblewrap`.',
    );
  const builder = { bwrap, filter, user: await sandboxUser(wantedUser) };
  await runConfined(builder, ['/bin/sh', '-c', ':']).catch((cause: unknown) => {
    throw new Error(
      explainFailure(describeError(cause), (path) => ignoringErrors(() => readFileSync(path, 'utf8').trim())),
      { cause },
    );
  });
  return builder;
}

/** Whether a program inside can make a sandbox of its own, as Codex does for each command. */
export function canNest(builder: Builder): Promise<boolean> {
  const inner = [builder.bwrap, '--unshare-user', '--unshare-pid', '--ro-bind', '/', '/', '--proc', '/proc'];
  return runConfined(builder, [...inner, '/bin/sh', '-c', ':']).then(
    () => true,
    () => false,
  );
}

/** Runs a short command in a sandbox that holds only the system. */
async function runConfined(builder: Builder, argv: readonly string[]): Promise<void> {
  const mounts = new Mounts();
  const folder = mkdtempSync(join(tmpdir(), 'belay-sandbox-'));
  try {
    const filter = join(folder, 'filter');
    writeFileSync(filter, builder.filter);
    mountSystem(mounts);
    if (!mounts.shows(builder.bwrap)) mounts.add(builder.bwrap, 'read', 'toolchain');
    const [program = '', ...args] = confining({ ...builder, filter, mounts: mounts.all, cwd: '/' }, argv);
    const options = { env: { PATH: SYSTEM_PATH }, timeout: TIMEOUT_MS, killSignal: 'SIGKILL' } as const;
    await promisify(execFile)(program, args, options);
  } catch (cause) {
    const { stderr, killed } = cause as { stderr?: string; killed?: boolean };
    const said = killed ? `it did not finish within ${TIMEOUT_MS / 1000} s` : stderr?.trim().split('\n')[0];
    throw new Error(said || (stderr === undefined ? describeError(cause) : 'it gave no reason'), { cause });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** bubblewrap says only which call failed, so the machine's settings must tell why. */
export function explainFailure(said: string, read: (path: string) => string | undefined): string {
  const setting = (name: string) => read(`/proc/sys/${name.replace('.', '/')}`);
  const failed = `bubblewrap cannot make a sandbox here (${said}).`;
  const off = ['user.max_user_namespaces', 'kernel.unprivileged_userns_clone'].find((name) => setting(name) === '0');
  if (off) return `${failed} User namespaces are turned off. Raise the sysctl ${off} above 0.`;
  if (['/.dockerenv', '/run/.containerenv'].some((file) => read(file) !== undefined))
    return `${failed} A container's defaults forbid it. Start the container as an unprivileged user, with --security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined.`;
  if (setting('kernel.apparmor_restrict_unprivileged_userns') === '1')
    return `${failed} AppArmor restricts user namespaces, as it does on Ubuntu from 24.04. As root, install apparmor-profiles, link /usr/share/apparmor/extra-profiles/bwrap-userns-restrict into /etc/apparmor.d, and reload AppArmor.`;
  return `${failed} It needs unprivileged user namespaces and a /proc of its own. Allow those where Belay runs: a container needs its seccomp and AppArmor defaults lifted, and a systemd unit must not set RestrictNamespaces or hide parts of /proc.`;
}
