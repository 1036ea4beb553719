import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = dirname(dirname(fileURLToPath(import.meta.url)));
export const MAIN = join(ROOT, 'dist/bin/belay.js');
/** Written only after a build has succeeded, since one that fails leaves files too. */
export const BUILT = join(ROOT, 'dist/.built');

/** Writes to stderr, which keeps stdout for the output of Belay or the tests. */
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

/** No install script is run, because every native module comes prebuilt in its package. */
export function installDependencies() {
  const [major, minor] = process.versions.node.split('.').map(Number);
  if (major < 20 || (major === 20 && minor < 19)) {
    throw new Error(`Node ${process.versions.node} is too old. Install Node 20.19 or newer.`);
  }
  install(ROOT, 'dependencies', ['ci', '--ignore-scripts']);
}

/** Not `npm ci`, which refuses the agents' lock file because it lacks their builds for some other platforms. */
export function installAgents() {
  install(join(ROOT, 'test/agents'), 'the real agents that the tests drive', ['install', '--no-save']);
}

export function installAndBuild() {
  installDependencies();
  if (isBuilt()) return;
  const startedAt = new Date();
  say('building');
  npm(['run', '--silent', 'build'], ROOT);
  // Dated from the start, so that a file that was edited during the build counts as changed.
  writeFileSync(BUILT, '');
  utimesSync(BUILT, startedAt, startedAt);
}

/** Installs the dependencies of the package in `folder`, unless those there already match its lock file. */
export function install(folder, what, command) {
  const mark = join(folder, 'node_modules/.belay-installed');
  const lock = join(folder, 'package-lock.json');
  const digest = createHash('sha256').update(readFileSync(lock)).digest('hex');
  // Some packages install a different binary on each platform.
  const wanted = `${digest} ${process.platform} ${process.arch}`;
  if (existsSync(mark) && readFileSync(mark, 'utf8') === wanted) return;
  if (existsSync(mark) || !isInstalledByHand(folder, lock)) {
    say(`installing ${what}`);
    npm([...command, '--include=dev', '--no-audit', '--no-fund', '--loglevel=error'], folder);
  }
  writeFileSync(mark, wanted);
}

/** Every file and folder under apps/ and libs/, relative to the root. */
export function sourceTree() {
  return ['apps', 'libs'].flatMap((top) =>
    readdirSync(join(ROOT, top), { recursive: true }).map((path) => join(top, path)),
  );
}

/** Whether the user has run npm already. npm writes its list of installed packages only after a complete install. */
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
  const settings = ['package-lock.json', 'tsconfig.json', 'scripts/compile.js', 'scripts/swc-options.js'];
  // Folders count too: removing a file changes only its folder's time.
  const inputs = [...settings, ...sourceTree().filter((path) => !path.endsWith('.spec.ts'))];
  return inputs.every((path) => !(statSync(join(ROOT, path), { throwIfNoEntry: false })?.mtimeMs > builtAt));
}

function npm(args, cwd) {
  const { status, error } = spawnSync('npm', args, { cwd, stdio: ['ignore', 2, 2] });
  if (status === 0) return;
  const reason = error ? `${error.message}. Is npm on your PATH?` : 'its output is above.';
  throw new Error(`"npm ${args.join(' ')}" failed in ${relative(ROOT, cwd) || ROOT}: ${reason}`);
}
