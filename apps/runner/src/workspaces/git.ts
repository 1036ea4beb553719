import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

const TIMEOUT_MS = 25_000;

/** A repository's own hooks and file monitor are programs that nobody has approved. */
const SETTINGS = ['-c', 'core.hooksPath=/dev/null', '-c', 'core.fsmonitor=false'];

/** Resolves to what it printed, and rejects with git's own words. */
export async function git(cwd: string, ...args: string[]): Promise<string> {
  const { PATH, HOME, XDG_CONFIG_HOME } = process.env;
  const env = { PATH, HOME, XDG_CONFIG_HOME, LC_ALL: 'C', GIT_TERMINAL_PROMPT: '0', GIT_OPTIONAL_LOCKS: '0' };
  try {
    const options = { env, timeout: TIMEOUT_MS, maxBuffer: 2 ** 24 };
    return (await promisify(execFile)('git', ['-C', cwd, ...SETTINGS, ...args], options)).stdout.replace(/\n$/, '');
  } catch (cause) {
    const { code, killed, stderr } = cause as { code?: unknown; killed?: boolean; stderr?: string };
    const why =
      code === 'ENOENT' ? 'git is not installed' : killed ? 'git took too long' : stderr?.trim().split('\n')[0];
    throw new Error(why?.replace(/^fatal: /, '') || 'git failed', { cause });
  }
}
