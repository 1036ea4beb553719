import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { until, useInstallation } from '../support/belay.js';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const INSTALL_WITHIN_MS = 600_000;
const BUILD_TOOL = /(^|-)(cc|c\+\+|gcc|g\+\+|clang(\+\+)?|[cg]?make|ninja|python)[\d.-]*$/;

const user = useInstallation({ shared: true });
const at = (...names) => join(user.root, ...names);
const json = (file) => JSON.parse(readFileSync(file, 'utf8'));
const run = (cwd, program, args, env) => promisify(execFile)(program, args, { cwd, env, maxBuffer: 2 ** 26 });
let lock, tarball;

/** There is no network here, so packages come from the cache that installing this checkout has filled. */
function npm(cwd, ...args) {
  return run(cwd, 'npm', args, {
    ...process.env,
    PATH: at('bin'),
    NODE_ENV: undefined,
    npm_config_loglevel: 'error',
    npm_config_offline: 'true',
  });
}

/** Links every program on PATH into one folder, except for the tools that could compile a native module. */
function linkProgramsWithoutBuildTools() {
  const folders = process.env.PATH.split(':').filter(
    (folder) => existsSync(folder) && !folder.includes('node_modules'),
  );
  const programs = folders
    .toReversed()
    .flatMap((folder) => readdirSync(folder).map((name) => [name, resolve(folder, name)]));
  mkdirSync(at('bin'));
  for (const [name, path] of new Map(programs)) if (!BUILD_TOOL.test(name)) symlinkSync(path, at('bin', name));
}

/** Given a package's address, npm finds it in the cache by its hash. Without one it would ask the registry first. */
async function lockWithAddresses() {
  const registry = (await npm(ROOT, 'config', 'get', 'registry')).stdout.trim().replace(/\/$/, '');
  const lock = json(join(ROOT, 'package-lock.json'));
  for (const [path, locked] of Object.entries(lock.packages)) {
    const name = locked.name ?? path.split('node_modules/').at(-1);
    if (path) locked.resolved ??= `${registry}/${name}/-/${basename(name)}-${locked.version}.tgz`;
  }
  return lock;
}

async function installInto(folder, args) {
  mkdirSync(folder);
  writeFileSync(join(folder, 'package.json'), '{}');
  // It offers npm the versions that the cache has. Whichever Belay does not depend on, npm leaves out.
  writeFileSync(join(folder, 'package-lock.json'), JSON.stringify({ ...lock, packages: { ...lock.packages, '': {} } }));
  await npm(folder, 'install', '--engine-strict', ...args);
  return folder;
}

beforeAll(async () => {
  linkProgramsWithoutBuildTools();
  // A copy, since packing can rebuild `dist` under the other tests' feet.
  const listed = await run(ROOT, 'git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard']);
  for (const file of listed.stdout.split('\0'))
    if (file && existsSync(join(ROOT, file))) cpSync(join(ROOT, file), at('source', file));
  lock = await lockWithAddresses();
  writeFileSync(at('source/package-lock.json'), JSON.stringify(lock));
  const git = (...args) => run(at('source'), 'git', args, user.env);
  await git('init', '-q');
  await git('add', '-A');
  await git('-c', 'user.name=Test', '-c', 'user.email=test@example.com', 'commit', '-qm', 'All');
  cpSync(join(ROOT, 'dist'), at('source/dist'), { recursive: true });
  symlinkSync(join(ROOT, 'node_modules'), at('source/node_modules'));
  const { stdout } = await npm(at('source'), 'pack', '--json', '--ignore-scripts');
  [tarball] = JSON.parse(stdout.slice(stdout.search(/^\[$/m)));
}, INSTALL_WITHIN_MS);

it('is small, and has the web app and nothing for development', () => {
  const paths = tarball.files.map(({ path }) => path);
  expect(paths).toEqual(
    expect.arrayContaining([
      'dist/bin/LICENSES.md',
      'dist/web/index.html',
      'dist/replay-page/page.js',
      'apps/gateway/openapi.json',
      'LICENSE',
    ]),
  );
  const forDevelopment = /\.(tsx?|map|tsbuildinfo)$|\.spec\.|(^|\/)(test|bench|scripts|node_modules|\.built)(\/|$)/;
  expect(paths.filter((path) => forDevelopment.test(path))).toEqual([]);
  // Most of it is Nest and the other libraries that are bundled, and so not installed beside it.
  expect(tarball.size).toBeLessThan(2 * 2 ** 20);
});

it.each([
  ['its tarball', () => ['--ignore-scripts', at('source', tarball.filename)]],
  // Belay's own `prepare` script has to build it.
  ['a repository', () => [`git+file://${at('source')}`]],
])(
  'installed from %s with no compiler, supervises a prompt and serves the web app',
  async (name, args) => {
    await expect(
      run(ROOT, 'sh', ['-c', 'command -v g++ || command -v make || command -v python3'], { PATH: at('bin') }),
    ).rejects.toMatchObject({ stdout: '', stderr: '' });
    const folder = await installInto(at(name.replace(' ', '-')), args());
    expect(
      ['typescript', 'jest', 'vite', '@nestjs', '@nats-io'].filter((tool) =>
        existsSync(join(folder, 'node_modules', tool)),
      ),
    ).toEqual([]);

    // A supervised prompt uses all three native modules: SQLite, node-pty and koffi.
    const env = { ...user.env, PATH: at('bin'), BELAY_DATA: user.data };
    const belay = (...args) => run(folder, join(folder, 'node_modules/.bin/belay'), args, env);
    const job = belay(
      'run',
      '--prompt-timeout',
      '1m',
      '--',
      'bash',
      '-c',
      'read -r -p "Go? [y/N] "; echo "got $REPLY"',
    );
    let told = '';
    job.child.stderr.on('data', (text) => (told += text));
    const [, url, id] = await Promise.race([job, until('its prompt', () => /(http:\S+)#\/prompts\/(\S+) /.exec(told))]);
    const page = await (await fetch(url)).text();
    const script = await fetch(new URL(/<script[^>]* src="([^"]+)"/.exec(page)[1], url));
    expect([script.status, (await fetch(`${url}api/openapi.json`)).status]).toEqual([200, 200]);
    await belay('allow', id);
    expect((await job).stdout).toBe('Go? [y/N] y\ngot y\n');
    await belay('replay', 'last', '--html', 'run.html');
    expect(JSON.parse((await belay('verify', 'last', '--json')).stdout).ok).toBe(true);
  },
  INSTALL_WITHIN_MS,
);
