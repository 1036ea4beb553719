import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = dirname(dirname(fileURLToPath(import.meta.url)));
export const MAIN = join(ROOT, 'dist/bin/belay.js');

const BUILT = join(ROOT, 'dist/.built');

/** Standard output belongs to the program that is being set up. */
export function say(message) {
  console.error(`belay: ${message}`);
}

/** Runs a script's steps, and ends it with a failed step's message instead of a stack. */
export async function main(steps) {
  try {
    await steps();
  } catch (error) {
    say(error.message);
    process.exitCode = 1;
  }
}

export function installAndBuild() {
  const [major, minor] = process.versions.node.split('.').map(Number);
  if (major < 20 || (major === 20 && minor < 19)) {
    throw new Error(`Node ${process.versions.node} is too old. Install Node 20.19 or newer.`);
  }
  const startedAt = new Date();
  // An install builds too, through the prepare script.
  const installed = install(ROOT, 'dependencies (a few minutes if SQLite has to be compiled)');
  if (!(installed && existsSync(MAIN))) {
    if (isBuilt()) return;
    say('building');
    npm(['run', 'build'], ROOT);
  }
  // The compiler also writes files when it fails, so only this mark says that a build succeeded.
  writeFileSync(BUILT, '');
  utimesSync(BUILT, startedAt, startedAt);
}

/** Installs a package's dependencies unless they match its lock and this Node. True if it did. */
export function install(folder, what, command = ['ci']) {
  const mark = join(folder, 'node_modules/.belay-installed');
  const lock = join(folder, 'package-lock.json');
  const digest = createHash('sha256').update(readFileSync(lock)).digest('hex');
  // Native modules are compiled for one version of Node's interface.
  const wanted = `${digest} ${process.platform} ${process.arch} ${process.versions.modules}`;
  if (existsSync(mark)) {
    if (readFileSync(mark, 'utf8') === wanted) return false;
  } else if (isInstalledByHand(folder, lock)) {
    writeFileSync(mark, wanted);
    return false;
  }
  say(`installing ${what}`);
  npm([...command, '--include=dev', '--no-audit', '--no-fund', '--loglevel=error'], folder);
  writeFileSync(mark, wanted);
  return true;
}

/** npm lists what it installed once it has finished. */
function isInstalledByHand(folder, lock) {
  const list = join(folder, 'node_modules/.package-lock.json');
  if (!existsSync(list)) return false;
  const [locked, present] = [lock, list].map((file) => JSON.parse(readFileSync(file, 'utf8')).packages);
  return Object.entries(locked).every(
    ([path, { version, optional }]) => path === '' || (present[path] ? present[path].version === version : optional),
  );
}

function isBuilt() {
  if (!existsSync(MAIN) || !existsSync(BUILT)) return false;
  const builtAt = statSync(BUILT).mtimeMs;
  const settings = ['package-lock.json', 'tsconfig.json', 'scripts/swc-options.js'].map((name) => join(ROOT, name));
  // A folder's time shows that a file was removed from it.
  const sources = ['apps', 'libs'].flatMap((top) =>
    readdirSync(join(ROOT, top), { recursive: true })
      .filter((path) => !path.endsWith('.spec.ts'))
      .map((path) => join(ROOT, top, path)),
  );
  return [...settings, ...sources].every((path) => !(statSync(path, { throwIfNoEntry: false })?.mtimeMs > builtAt));
}

function npm(args, cwd) {
  const { status, error } = spawnSync('npm', args, { cwd, stdio: ['ignore', 2, 2] });
  if (status === 0) return;
  const reason = error ? `${error.message}. Is npm on your PATH?` : 'its output is above.';
  throw new Error(`"npm ${args.join(' ')}" failed in ${relative(ROOT, cwd) || ROOT}: ${reason}`);
}
