import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

const TIMEOUT_MS = 25_000;

/** Turns off the repository's git hooks and file monitor, which are programs that nobody has approved. */
const SETTINGS = ['-c', 'core.hooksPath=/dev/null', '-c', 'core.fsmonitor=false'];

/** Runs git and resolves to its output, or rejects with the first line of its error. */
export async function git(cwd: string, ...args: string[]): Promise<string> {
  const { PATH, HOME, XDG_CONFIG_HOME } = process.env;
  const env = { PATH, HOME, XDG_CONFIG_HOME, LC_ALL: 'C', GIT_TERMINAL_PROMPT: '0', GIT_OPTIONAL_LOCKS: '0' };
  try {
    const options = { env, timeout: TIMEOUT_MS, maxBuffer: 2 ** 24 };
    return (await promisify(execFile)('git', ['-C', cwd, ...SETTINGS, ...args], options)).stdout.replace(/\n$/, '');
  } catch (cause) {
    const { code, killed, stderr } = cause as { code?: unknown; killed?: boolean; stderr?: string };
    let why = killed ? `git did not finish within ${TIMEOUT_MS / 1000} s` : stderr?.trim().split('\n')[0];
    if (code === 'ENOENT') why = 'git is not installed';
    throw new Error(why?.replace(/^fatal: /, '') || 'git failed', { cause });
  }
}
