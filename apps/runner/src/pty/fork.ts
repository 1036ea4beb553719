import { createRequire } from 'node:module';
import { constants } from 'node:os';
import { dirname, resolve } from 'node:path';
import type { Exit, LaunchSpec, TerminalSize } from '#domain/launch';
import { agentEnvironment } from './agent-environment.js';
import { findProgram } from '#platform/find-program';
import { whyNoTerminals } from '#platform/system-support';
import { closeOnExec } from './libc.js';

export type PtyOptions = Pick<LaunchSpec, 'argv' | 'cwd' | 'env' | 'size'>;

export interface Forked {
  readonly pid: number;
  /** Non-blocking. */
  readonly master: number;
  readonly slavePath: string;
}

interface Binding {
  fork(
    file: string,
    args: readonly string[],
    env: readonly string[],
    cwd: string,
    cols: number,
    rows: number,
    uid: number,
    gid: number,
    utf8: boolean,
    macHelper: string,
    reaped: (code: number, signal: number) => void,
  ): { pid: number; fd: number; pty: string };
  resize(fd: number, cols: number, rows: number, pixelWidth: number, pixelHeight: number): void;
}

// Only node-pty's native half is used, which is why its version is pinned. Its JavaScript half counts no writes, drops
// output at exit, closes the terminal on a timer, and sets IUTF8 only if it may also decode the output.
const require = createRequire(import.meta.url);
const loaderPath = require.resolve('node-pty/lib/utils.js');
const loader = require(loaderPath) as { loadNativeModule(name: string): { dir: string; module: Binding } };
const { dir, module: binding } = loader.loadNativeModule('pty');
const macHelper = resolve(dirname(loaderPath), dir, 'spawn-helper');

const SAME_ID = -1;
const UNSUPPORTED = whyNoTerminals();

/** Throws an error that names the cause and the fix if it cannot be started. */
export function programOf({ argv, cwd, env }: PtyOptions) {
  const variables = Object.entries(agentEnvironment(env, resolve(cwd))).map(([name, value]) => `${name}=${value}`);
  if ([...argv, ...variables].some((text) => text.includes('\0'))) {
    throw new Error('An argument or variable holds a NUL character, where the system would cut it short. Remove it.');
  }
  return { file: findProgram(argv[0] ?? '', cwd, env), argv, variables };
}

/** Starts a program on a new terminal, as the leader of a new POSIX session. */
export function fork(options: PtyOptions, reaped: (exit: Exit) => void): Forked {
  if (UNSUPPORTED) throw new Error(UNSUPPORTED);
  const { argv, cwd, size } = options;
  const [program = '', ...args] = argv;
  const { variables } = programOf(options);
  const { cols, rows } = size;
  const child = binding.fork(program, args, variables, cwd, cols, rows, SAME_ID, SAME_ID, true, macHelper, (...how) =>
    reaped(toExit(...how)),
  );
  closeOnExec(child.fd);
  return { pid: child.pid, master: child.fd, slavePath: child.pty };
}

export function setSize(master: number, { cols, rows }: TerminalSize): void {
  binding.resize(master, cols, rows, 0, 0);
}

export function toExit(code: number, signal: number): Exit {
  if (signal === 0) return { exitCode: code, signal: null };
  const name = Object.entries(constants.signals).find(([, number]) => number === signal)?.[0];
  return { exitCode: null, signal: name ?? `SIG${signal}` };
}
