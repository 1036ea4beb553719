// Measures redaction both ways: planted secrets caught, and ordinary lines changed. Build first, then:
//   node bench/redaction.js [--against OTHER_BUILDS_DIST] [--show] [FOLDER...]
// Folders replace the usual ordinary text. It exits with 1 if a secret that the other build catches is missed.
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { filesUnder, measure, textsOf } from './redaction/corpus.js';
import { isCaught, plantedSecrets } from './redaction/planted.js';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const { values: flags, positionals: folders } = parseArgs({
  options: { against: { type: 'string' }, show: { type: 'boolean' }, seed: { type: 'string', default: '7' } },
  allowPositionals: true,
});

function refuse(message) {
  console.error(message);
  process.exit(2);
}

async function buildIn(dist) {
  const folder = resolve(dist, 'libs/domain/src/redaction');
  if (!existsSync(folder)) refuse(`${dist} holds no build of Belay. Run "npm run build", and name its dist folder.`);
  const load = (name) => import(pathToFileURL(join(folder, name)).href);
  return { ...(await load('redactor.js')), ...(await load('terminal-redactor.js')) };
}

function usualCorpora() {
  return {
    dependencies: textsOf(filesUnder(join(ROOT, 'node_modules'))),
    'build and test logs': textsOf(filesUnder(join(ROOT, 'test/fixtures/logs'))),
  };
}

for (const folder of folders) if (!existsSync(folder)) refuse(`There is no folder ${folder}.`);
if (!/^\d+$/.test(flags.seed)) refuse('--seed takes a whole number.');
const builds = {
  now: await buildIn(join(ROOT, 'dist')),
  ...(flags.against && { other: await buildIn(flags.against) }),
};
const columns = (cells) =>
  Object.fromEntries(
    Object.keys(builds).flatMap((build, at) =>
      Object.entries(cells(at)).map(([title, cell]) => [`${title} (${build})`, cell]),
    ),
  );

const planted = plantedSecrets(Number(flags.seed), 20).map((one) => ({
  ...one,
  caught: Object.values(builds).map((build) => isCaught(build, one)),
}));
const plantedRow = (some) => ({
  planted: some.length,
  ...columns((at) => ({ caught: some.filter(({ caught }) => caught[at]).length })),
});
const kinds = [...new Set(planted.map(({ kind }) => kind))];
console.table({
  ...Object.fromEntries(kinds.map((kind) => [kind, plantedRow(planted.filter((one) => one.kind === kind))])),
  all: plantedRow(planted),
});
for (const { text, caught } of planted.filter(({ caught }) => !caught[0])) {
  if (caught[1]) process.exitCode = 1;
  if (caught[1] || flags.show) console.log(caught[1] ? 'lost:' : 'missed:', JSON.stringify(text));
}

const redactors = Object.values(builds).map(({ Redactor }) => new Redactor([]));
const corpora =
  folders.length > 0 ? Object.fromEntries(folders.map((one) => [one, textsOf(filesUnder(one))])) : usualCorpora();
const rows = Object.entries(corpora).map(([name, texts]) => {
  const { lines, bytes, results } = measure(redactors, texts);
  if (flags.show)
    for (const { path, line } of results[0].changed) console.log(path, JSON.stringify(line.slice(0, 200)));
  const cells = (at) => ({
    changed: results[at].changed.length,
    'in 10,000': Number(((results[at].changed.length / lines) * 10_000).toFixed(2)),
    'MB/s': Math.round(bytes / 1000 / results[at].ms),
  });
  return [name, { lines, ...columns(cells) }];
});
console.table(Object.fromEntries(rows));
