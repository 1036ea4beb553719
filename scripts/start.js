import { delimiter } from 'node:path';
import { pathToFileURL } from 'node:url';
import { installAndBuild, main, MAIN } from './set-up.js';

const NPM_VARIABLES = ['INIT_CWD', 'NODE', 'COLOR'];
/** The last of the folders that `npm run` puts in front of the user's PATH. */
const LAST_NPM_PATH = /node-gyp-bin$/;
const PARENT_POLL_MS = 250;

/** Undoes what `npm run` changed, so that agents inherit the environment of the user's shell. */
function restoreShellEnvironment() {
  const { env } = process;
  if (env.INIT_CWD) {
    process.chdir(env.INIT_CWD);
    env.PWD = env.INIT_CWD;
  }
  const path = (env.PATH ?? '').split(delimiter);
  env.PATH = path.slice(path.findLastIndex((folder) => LAST_NPM_PATH.test(folder)) + 1).join(delimiter);
  for (const name of Object.keys(env)) {
    if (name.startsWith('npm_') || NPM_VARIABLES.includes(name)) delete env[name];
  }
}

/** npm passes a signal on to the shell that runs this script, and some shells then die without passing it further. */
function endWithParent(parent) {
  const watch = setInterval(() => {
    if (process.ppid === parent) return;
    clearInterval(watch);
    process.kill(process.pid, 'SIGTERM');
  }, PARENT_POLL_MS).unref();
}

const parent = process.ppid;
await main(installAndBuild);
if (!process.exitCode) {
  if (process.env.npm_lifecycle_event) {
    restoreShellEnvironment();
    endWithParent(parent);
  }
  // Belay runs in this very process, so the terminal, signals and exit code are its own with nothing in between.
  const args = process.argv.slice(2);
  process.argv = [process.execPath, MAIN, ...(args.length > 0 ? args : ['demo'])];
  await import(pathToFileURL(MAIN).href);
}
