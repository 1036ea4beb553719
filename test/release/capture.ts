// Not a test: `scripts/capture-release.js` has jest run it, for the test helpers and the private network.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { EVENT_VERSIONS } from '#domain/run/model/envelope';
import { lowestRefusedVersion } from './newer-events.js';
import { commonTo } from './observations.js';
import { RELEASES_FOLDER } from './releases.js';
import { readSimulated, writeSimulated } from './simulated.js';
import { installationAtFixedPath, writeStored } from './stored.js';
import { declaredBy } from './surface.js';
import { tour } from './tour.js';

const TOURS = 3;
const program = process.env.RELEASED_PROGRAM;
const version = execFileSync(process.execPath, [program, '--version'], { encoding: 'utf8' }).trim();
const folder = join(RELEASES_FOLDER, version);

async function capture() {
  const files = await declaredBy(program);
  const tours = [];
  while (tours.length < TOURS) tours.push(await tour(program, files['nats-users.json']));
  files['openapi.json'] = tours[0].openapi;
  files['observed.json'] = commonTo(tours.map(({ seen }) => seen));

  const { user, remove } = await installationAtFixedPath(version, { program });
  try {
    const stored = (files['stored.json'] = await writeStored(user, join(folder, 'stored.tar.gz')));
    files['unknown-events.json'] = { refusedFromVersion: await lowestRefusedVersion(user, stored.events.ended[0]) };
    const simulated = join(folder, 'simulated.json.gz');
    await writeSimulated(user, join(program, '../../..'), simulated);
    const runs = [...Object.values(stored.events), ...readSimulated(simulated).map(({ events }) => events)];
    const types = new Set(runs.flat().map(({ type }) => type));
    expect({ withoutSample: Object.keys(EVENT_VERSIONS).filter((type) => !types.has(type)) }).toEqual({
      withoutSample: [],
    });
  } finally {
    await remove();
  }
  for (const [name, value] of Object.entries(files))
    writeFileSync(join(folder, name), `${JSON.stringify(value, null, 1)}\n`);
}

it(`captures release ${version}`, async () => {
  mkdirSync(RELEASES_FOLDER, { recursive: true });
  // This fails for a release that has been captured before.
  mkdirSync(folder);
  await capture().catch((error) => {
    rmSync(folder, { recursive: true });
    throw error;
  });
}, 900_000);
