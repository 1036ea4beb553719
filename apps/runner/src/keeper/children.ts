import { closeSync, constants as files, readdirSync, readFileSync } from 'node:fs';
import { constants } from 'node:os';
import { ignoringErrors } from '#platform/errors';
import { declare } from './libc.js';
import type { Program } from './protocol.js';

const posixSpawn = declare('int posix_spawn(void *, const char *, void *, void *, const char **, const char **)');
const initActions = declare('int posix_spawn_file_actions_init(void *)');
const destroyActions = declare('int posix_spawn_file_actions_destroy(void *)');
const addOpen = declare('int posix_spawn_file_actions_addopen(void *, int, const char *, int, int)');
const addDup2 = declare('int posix_spawn_file_actions_adddup2(void *, int, int)');
const addChdir = declare('int posix_spawn_file_actions_addchdir_np(void *, const char *)');
const initAttributes = declare('int posix_spawnattr_init(void *)');
const setFlags = declare('int posix_spawnattr_setflags(void *, short)');
const setDefaultSignals = declare('int posix_spawnattr_setsigdefault(void *, void *)');
const fcntl = declare('int fcntl(int, int, ...)');
const waitpid = declare('int waitpid(int, void *, int)');

const [SETSIGDEF, SETSIGMASK, SETSID] = [0x04, 0x08, 0x80];
const [WNOHANG, F_GETFD] = [1, 1];
/** More than any of glibc's opaque structures takes. */
const OPAQUE_BYTES = 1024;

/** Closes what this process got from whoever started its runner, and would pass on. Node's own files close on exec. */
export function closeInherited(above: number): void {
  for (const fd of readdirSync('/proc/self/fd').map(Number)) if (fd > above && fcntl(fd, F_GETFD) === 0) closeSync(fd);
}

/**
 * Returns the pid, or a negative errno. Unlike a fork, this copies none of the keeper's memory and needs no thread to
 * wait for the child, so a launch costs the same however many came before.
 */
export function start({ file, argv, variables, cwd, terminal }: Program): number {
  const [actions, attributes, pid] = [Buffer.alloc(OPAQUE_BYTES), Buffer.alloc(OPAQUE_BYTES), Buffer.alloc(4)];
  initAttributes(attributes);
  setFlags(attributes, SETSIGDEF | SETSIGMASK | SETSID);
  setDefaultSignals(attributes, Buffer.alloc(OPAQUE_BYTES, 0xff));
  initActions(actions);
  // The first terminal that the leader of a session opens becomes its controlling one.
  addOpen(actions, 0, terminal, files.O_RDWR, 0);
  for (const fd of [1, 2]) addDup2(actions, 0, fd);
  addChdir(actions, cwd);
  const run = (path: string, words: readonly string[]) =>
    posixSpawn(pid, path, actions, attributes, [...words, null], [...variables, null]);
  let error = run(file, argv);
  // As a shell does for a script with no `#!`.
  if (error === constants.errno.ENOEXEC) error = run('/bin/sh', ['/bin/sh', file, ...argv.slice(1)]);
  destroyActions(actions);
  return error === 0 ? pid.readInt32LE(0) : -error;
}

/** The children that have ended since the last call. */
export function* reap(): Generator<{ pid: number; status: number }> {
  const status = Buffer.alloc(4);
  for (let pid; (pid = waitpid(-1, status, WNOHANG)) > 0;) yield { pid, status: status.readInt32LE(0) };
}

/** Undefined if the process is gone. */
function parentOf(pid: number): number | undefined {
  const stat = ignoringErrors(() => readFileSync(`/proc/${pid}/stat`, 'latin1'));
  return stat ? Number(stat.slice(stat.lastIndexOf(')') + 2).split(' ')[1]) : undefined;
}

/** Whether this process started that one, by way of any others. Undefined if that cannot be told. */
export function isDescendant(pid: number): boolean | undefined {
  const parent = parentOf(pid);
  if (parent === undefined) return undefined;
  return parent === process.pid || (parent > 1 && isDescendant(parent));
}

export function descendants(): number[] {
  return readdirSync('/proc')
    .map(Number)
    .filter((pid) => Number.isInteger(pid) && isDescendant(pid));
}
