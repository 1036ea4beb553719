import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { useInstallation } from '../support/belay.js';
import { PHONE, useVisitors } from './visitor.js';

const user = useInstallation();
const started = {};
const visit = useVisitors(started);

it('does not promise that a server which a command started will come back', async () => {
  const [{ url }] = (await user.json('web')).items;
  started.server = { url };
  const ann = await visit(PHONE, '/', url);
  await ann.sees('Nothing is waiting');
  process.kill(JSON.parse(readFileSync(join(user.data, 'servers', 'main.json'), 'utf8')).pid);
  await ann.sees('the next one will have another address');
  await ann.sees('this page will not come back');
  await ann.checkEachSize();
});
