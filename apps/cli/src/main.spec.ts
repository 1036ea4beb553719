import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** The compiler's output, in which each package is still loaded by its own path. */
const MAIN = fileURLToPath(new URL('../../../dist/apps/cli/src/main.js', import.meta.url));
const asModule = (code) => `data:text/javascript,${encodeURIComponent(code)}`;
const LIST_MODULES = asModule(`
  import { writeSync } from 'node:fs';
  export const load = (url, context, next) => (writeSync(2, 'loaded ' + url + '\\n'), next(url, context));`);
const REGISTER = asModule(`import { register } from 'node:module'; register(${JSON.stringify(LIST_MODULES)});`);
const SERVICES = /node_modules\/(@nestjs|@nats-io|node-pty)\//;

let home, loadedByRun;

function modulesOf(...args) {
  const options = { env: { PATH: process.env.PATH, HOME: home }, cwd: home, encoding: 'utf8' };
  const { status, stderr } = spawnSync(process.execPath, ['--import', REGISTER, MAIN, ...args], options);
  expect(status).toBe(0);
  return stderr.split('\n').filter((line) => line.startsWith('loaded '));
}
const matching = (modules, pattern) => modules.filter((url) => pattern.test(url));

beforeAll(() => {
  home = mkdtempSync(join(tmpdir(), 'belay-main-'));
  loadedByRun = modulesOf('run', '--', 'true');
}, 120_000);
afterAll(() => rmSync(home, { recursive: true }));

it('loads the services for a run that serves itself', () => {
  expect(matching(loadedByRun, SERVICES)).not.toEqual([]);
});

it.each(['policy check ls', 'events last', 'token list'])(
  'loads no service for `belay %s`',
  (command) => {
    const modules = modulesOf(...command.split(' '));
    expect(matching(modules, /apps\/server\/src\/index/)).toHaveLength(1);
    expect(matching(modules, SERVICES)).toEqual([]);
  },
  60_000,
);

it.each(['prompts', 'runs'])(
  'loads no service, slow library or other flags for `belay %s`',
  (command) => {
    const modules = modulesOf(command);
    expect(matching(modules, /node_modules\/commander\//)).not.toEqual([]);
    expect(
      [SERVICES, /node_modules\/(zod|class-validator|string-width)\/|all-commands/].flatMap((each) =>
        matching(modules, each),
      ),
    ).toEqual([]);
  },
  60_000,
);
