// The keeper: the agents' parent. It holds their open files and exit codes for whichever runner is there, and reads none
// of those files. It loads nothing after its start, so an upgrade may replace Belay under it.
import { closeSync, rmSync, statSync } from 'node:fs';
import { createServer, Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { ignoringErrors } from '#platform/errors';
import { closeInherited, descendants, isDescendant, reap, start } from './children.js';
import { checked, declare, duplicate } from './libc.js';
import { type Child, LISTENER_FD, type Notice, type Request, VERSION } from './protocol.js';
import { peerOf, receiveDescriptors, send, sendDescriptors } from './sockets.js';

const prctl = declare('int prctl(int, ...)');
const [PR_SET_DUMPABLE, PR_SET_CHILD_SUBREAPER] = [4, 36];
const CHECK_MS = 250;
const GRACE_MS = 3000;

const [socketPath = '', waitMs = '0'] = process.argv.slice(2);
const socketFile = () => ignoringErrors(() => `${statSync(socketPath).ino} ${statSync(socketPath).mtimeMs}`);
const ownSocketFile = socketFile();

const held = new Map<string, number[]>();
const children = new Map<string, Child>();
/** The names of the children that still run. */
const running = new Map<number, string>();
/** Runners that connected before all that the last one had sent was read. */
const waiting: number[] = [];
let runner: Socket | undefined;
let alone: NodeJS.Timeout | undefined;
let isEnding = false;

const notify = (notice: Notice) => runner?.write(`${JSON.stringify(notice)}\n`);

function serve(connection: number): void {
  const [fd] = ignoringErrors(() => receiveDescriptors(connection, 1)) ?? [];
  if (fd === undefined) return next(connection);
  clearInterval(alone);
  // A failed write closes its socket, and what a dead runner has sent must still be read.
  runner = new Socket({ fd: duplicate(fd), readable: false }).on('error', () => undefined);
  const socket = new Socket({ fd, writable: false });
  socket.on('error', () => undefined).once('close', () => next(connection));
  const orDisconnect = (work: () => void) => {
    try {
      work();
    } catch {
      socket.destroy();
    }
  };
  createInterface({ input: socket })
    .on('error', () => undefined)
    .on('line', (line) => orDisconnect(() => carryOut(JSON.parse(line) as Request, connection)));
  orDisconnect(() => {
    sendDescriptors(connection, [...held.values()].flat());
    const names = Array.from(held, ([name, fds]) => [name, fds.length] as const);
    notify({ type: 'greeting', version: VERSION, pid: process.pid, held: names, children: [...children.values()] });
  });
}

function carryOut(request: Request, connection: number): void {
  const { name } = request;
  if (request.type === 'spawn') {
    const pid = start(request);
    if (pid > 0) children.set(name, { name, pid });
    if (pid > 0) running.set(pid, name);
    ignoringErrors(() => send(connection, Buffer.from(Int32Array.of(pid).buffer)));
    return;
  }
  const before = held.get(name) ?? [];
  if (request.type === 'hold') held.set(name, receiveDescriptors(connection, request.count));
  else for (const map of [held, children]) map.delete(name);
  for (const fd of before) closeSync(fd);
}

function next(ended: number): void {
  closeSync(ended);
  runner?.destroy();
  runner = undefined;
  const connection = waiting.shift();
  if (connection !== undefined) return serve(connection);
  if (held.size > 0) return awaitRunner();
  stopListening();
  process.exit(0);
}

/** Agents must not run unwatched for ever, nor where no runner could find them any more. */
function awaitRunner(): void {
  const givesUpAt = performance.now() + Number(waitMs);
  clearInterval(alone);
  alone = setInterval(() => {
    if (performance.now() >= givesUpAt || socketFile() !== ownSocketFile) endAgents();
  }, CHECK_MS);
}

function stopListening(): void {
  if (socketFile() === ownSocketFile) ignoringErrors(() => rmSync(socketPath));
  server.close();
}

function endAgents(): void {
  if (isEnding) return;
  isEnding = true;
  stopListening();
  const signal = (name: string) => descendants().filter((pid) => ignoringErrors(() => process.kill(pid, name))).length;
  const killAt = performance.now() + GRACE_MS;
  signal('SIGTERM');
  setInterval(() => {
    const now = performance.now();
    if (signal(now < killAt ? 'SIGCONT' : 'SIGKILL') === 0 || now > killAt + GRACE_MS) process.exit(0);
  }, CHECK_MS / 5);
}

closeInherited(LISTENER_FD);
// Agents run as this user, and must not read what is held here through /proc or a debugger.
checked(prctl(PR_SET_DUMPABLE, 'unsigned long', 0), 'Hiding the keeper');
// An agent's daemons thereby stay descendants, which are known as such when they connect, and are ended with the rest.
checked(prctl(PR_SET_CHILD_SUBREAPER, 'unsigned long', 1), 'Adopting orphans');
for (const ignored of ['SIGUSR1', 'SIGUSR2', 'SIGHUP']) process.on(ignored, () => undefined);
for (const signal of ['SIGTERM', 'SIGINT']) process.on(signal, () => runner ?? endAgents());
process.on('SIGCHLD', () => {
  for (const { pid, status } of reap()) {
    const name = running.get(pid);
    running.delete(pid);
    if (name === undefined || children.get(name)?.pid !== pid) continue;
    children.set(name, { name, pid, status });
    notify({ type: 'exited', name, pid, status });
  }
});

const server = createServer({ pauseOnConnect: true }, (socket) => {
  const connection = ignoringErrors(() => duplicate((socket as unknown as { _handle: { fd: number } })._handle.fd));
  socket.destroy();
  if (connection === undefined) return;
  if (isDescendant(peerOf(connection)) ?? true) closeSync(connection);
  else if (runner) waiting.push(connection);
  else serve(connection);
});
server.on('error', () => undefined).listen({ fd: LISTENER_FD });
awaitRunner();
