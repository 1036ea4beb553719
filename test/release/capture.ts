// Not a test: `scripts/capture-release.js` has jest run it, for the test helpers and the private network.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { lowestRefusedVersion } from './newer-events.js';
import { commonTo } from './observations.js';
import { RELEASES_FOLDER } from './releases.js';
import { writeSimulated } from './simulated.js';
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
    await writeSimulated(user, join(program, '../../..'), join(folder, 'simulated.json.gz'));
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
