import { execFile, execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { ShadowRepository } from '../../dist/apps/runner/src/snapshots/shadow-repository.js';
import { quantile, scratch, timed, until, withServer } from '../stage.js';

const USUAL_FILES = 5000;
const FILES_IN_A_FOLDER = 20;
const REPEATS = 11;
const LAUNCHES = 500;

async function repositoryOf(files) {
  const top = realpathSync(scratch());
  for (let count = 0; count < files; count++) {
    const folder = join(top, `part-${Math.floor(count / 1000)}`, `module-${Math.floor(count / FILES_IN_A_FOLDER)}`);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `file-${count}.ts`), `export const value = ${count};\n`.repeat(20));
  }
  // Git reads again any file that is no older than its index.
  await sleep(1100);
  const commit = 'git -c user.name=a -c user.email=a@example.test -c gc.auto=0 commit -qm first';
  execFileSync('sh', ['-c', `git init -q && git -c core.bigFileThreshold=0 add -A && ${commit}`], { cwd: top });
  return top;
}

export async function* snapshots() {
  for (const files of [USUAL_FILES, 10 * USUAL_FILES]) {
    const top = await repositoryOf(files);
    const [status, first, later] = [[], [], []];
    for (let count = 0; count < REPEATS; count++) {
      let shadow;
      const create = async () => (shadow = await ShadowRepository.create(top, scratch(), { dataFolder: '/none' }));
      status.push(await timed(() => promisify(execFile)('git', ['status'], { cwd: top })));
      first.push(await timed(async () => (await create()).snapshot()));
      later.push(await timed(() => shadow.snapshot()));
    }
    const row = (measure, times) => ({
      measure,
      unit: 'ms',
      value: quantile(times, 0.5),
      baseline: ['`git status`', quantile(status, 0.5)],
      ...(files > USUAL_FILES && { atMostTimes: 2 }),
    });
    yield row(`A snapshot of ${files.toLocaleString('en')} unchanged files`, later);
    yield row('The first, which sets up its git folder', first);
  }

  const launchAll = (cwd) =>
    withServer({}, ({ api, env }) => {
      const started = scratch();
      const launch = (count) =>
        api('/api/runs', {
          cwd,
          env: { PATH: env.PATH },
          command: { argv: ['sh', '-c', `: >${started}/${count}; read x`] },
        });
      return timed(async () => {
        for (let count = 0; count < LAUNCHES; count++) await launch(count);
        await until(() => readdirSync(started).length === LAUNCHES);
      });
    });
  const [outside, inside] = [await launchAll(scratch()), await launchAll(await repositoryOf(USUAL_FILES))];
  yield {
    measure: `${LAUNCHES} launches in one repository of ${USUAL_FILES.toLocaleString('en')} files`,
    unit: 's',
    value: inside / 1000,
    baseline: ['outside any', outside / 1000],
  };
}
