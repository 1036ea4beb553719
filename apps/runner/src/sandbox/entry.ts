// The first program in a sandbox. It makes the sockets that the runner serves, fills the home, and becomes the agent.
import { copyFileSync, lstatSync, mkdirSync, readFileSync, renameSync, rmSync, writeSync } from 'node:fs';
import { constants } from 'node:os';
import { dirname, join } from 'node:path';
import { describeError } from '#platform/errors';
import { findProgram } from '#platform/find-program';
import {
  fileIdentity,
  HANDOVER_SOCKET,
  LAUNCH_FOLDER,
  SETUP_FILE,
  VARIABLE_PREFIX,
  type Seed,
  type Setup,
} from './setup.js';
import { execute, listenOnLoopback, sendDescriptors, tcpSocket } from './system-calls.js';

/** This is done from inside, where a link that an earlier agent left in the home leads nowhere else. */
function plant({ path, from, unlessNewerThan = Infinity }: Seed): void {
  const present = lstatSync(path, { throwIfNoEntry: false });
  if (present && present.mtimeMs > unlessNewerThan) return;
  if (present && (from === null || present.isDirectory())) rmSync(path, { recursive: true, force: true });
  if (from === null) return;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  // Another launch may be reading the file, or replacing it too.
  const draft = `${path}.${Math.random().toString(36).slice(2)}`;
  copyFileSync(from, draft);
  renameSync(draft, path);
}

/** Bubblewrap mounts by name, and another agent in the same folder may have put a link under that name meanwhile. */
function checkMounts(expected: Setup['expected']): void {
  const unescaped = (path = '') =>
    path.replaceAll(/\\(\d{3})/g, (_, code: string) => String.fromCodePoint(Number.parseInt(code, 8)));
  const points = readFileSync('/proc/self/mountinfo', 'utf8')
    .split('\n')
    .map((line) => unescaped(line.split(' ')[4]));
  const changed = expected.find(
    ({ path, file }) => !points.includes(path) || (file !== null && file !== fileIdentity(path)),
  );
  if (changed) throw new Error(`${changed.path} was replaced as it was being mounted. Launch the agent again.`);
}

function start(argv: readonly string[]): never {
  const { ports, spareSockets, expected, seeds } = JSON.parse(
    readFileSync(join(LAUNCH_FOLDER, SETUP_FILE), 'utf8'),
  ) as Setup;
  checkMounts(expected);
  const sockets = [...ports.map(listenOnLoopback), ...Array.from({ length: spareSockets }, tcpSocket)];
  sendDescriptors(join(LAUNCH_FOLDER, HANDOVER_SOCKET), sockets);
  seeds.forEach(plant);

  const variables = Object.entries(process.env).flatMap(([name, value = '']) =>
    name.startsWith(VARIABLE_PREFIX) ? value : [],
  );
  const PATH = variables.find((variable) => variable.startsWith('PATH='))?.slice('PATH='.length);
  try {
    const file = findProgram(argv[0] ?? '', process.cwd(), PATH === undefined ? {} : { PATH });
    let errno = execute(file, argv, variables);
    if (errno === constants.errno.ENOEXEC) errno = execute('/bin/sh', ['sh', file, ...argv.slice(1)], variables);
    throw new Error(`${file} or its interpreter cannot be run (errno ${errno}).`);
  } catch (cause) {
    const fix = 'If a file is missing only in the sandbox, add its folder to `sandbox.read`.';
    throw new Error(`${describeError(cause)} ${fix}`, { cause });
  }
}

try {
  start(process.argv.slice(2));
} catch (error) {
  writeSync(2, `belay: The agent could not start in its sandbox. ${describeError(error)}\n`);
  process.exitCode = 127;
}
