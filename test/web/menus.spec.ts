import { fileURLToPath } from 'node:url';
import { until, useInstallation } from '../support/belay.js';
import { PHONE, useVisitors } from './visitor.js';

const WIDGETS = fileURLToPath(new URL('../support/widgets.js', import.meta.url));
const user = useInstallation();
const visit = useVisitors(user);

it('answers a list, boxes and an option that is out of sight from their cards, at both sizes', async () => {
  await user.up();
  const ann = await visit(PHONE);
  await ann.atEachSize(async () => {
    user.write('got');
    ann.posts = [];
    await user.start([process.execPath, WIDGETS, 'inquirer', 'described', 'checkbox', 'scrolling']);
    await ann.page.getByRole('radio', { name: 'Sweet' }).check();
    expect(ann.posts.filter((path) => path.endsWith('/answer'))).toEqual([]);
    await ann.press('Choose');

    await ann.page.getByRole('checkbox', { name: 'Spicy hot' }).check();
    expect(await ann.barriers()).toEqual([]);
    await ann.press('Submit 2 ticked');

    await ann.page.getByLabel('An option that is not listed').fill('item 9');
    await ann.press('Choose');
    await until('the last answer', () => user.file('got')?.includes('item'));
    expect(user.file('got')).toBe('"Sweet"\n["Plain","Spicy hot"]\n"item 9"\n');
    await ann.sees('Nothing is waiting');
  });
});
