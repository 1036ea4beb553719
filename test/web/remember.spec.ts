import { useInstallation } from '../support/belay.js';
import { addToken, asking, DEVICES, endRuns, launch, useVisitors, written } from './visitor.js';

const user = useInstallation({ shared: true });
const visit = useVisitors(user);
let token;
beforeAll(async () => {
  await user.up();
  token = await addToken(user, 'ann', 'operator');
});
afterEach(() => endRuns(user));

describe.each(DEVICES)('on a $device', (device) => {
  it('shows the rule before it is remembered, and offers the project only to the owner', async () => {
    const question = `Rebuild <b>${device.device}</b> ${'x'.repeat(50)}?`;
    await launch(user, asking(question, `${device.device}-1`));
    const [owner, ann] = [await visit(device), await visit(device, '/', token)];
    expect(await owner.button('For this project').count()).toBe(0);
    for (const { page } of [owner, ann]) await page.getByText('Allow and remember').click();
    await ann.button('For this run').waitFor();
    expect(await ann.button('For this project').count()).toBe(0);
    await owner.sees(`From now on agents may get a yes to ${question} [y/N]`);
    expect(await owner.barriers()).toEqual([]);
    await owner.press('For this project');
    expect(await written(user, `${device.device}-1`)).toBe('y\n');

    await launch(user, asking(question, `${device.device}-2`));
    expect(await written(user, `${device.device}-2`)).toBe('y\n');
  });

  it('counts one allow, says who gave it, and goes on after a second person', async () => {
    const file = `${device.device}-deployed`;
    const rules = [{ name: 'production', match: { questions: ['Deploy*'] }, action: 'ask', approvals: 2 }];
    await user.script(asking('Deploy?', file), user.config({ policies: { rules } }));
    const [owner, ann] = [await visit(device), await visit(device, '/', token)];
    await ann.press('Allow');
    await ann.sees('The agent waits for one more person.');
    await owner.sees('needs 2 different people to allow this. So far: ann.');
    await ann.press('Allow');
    await ann.sees('You have allowed this already');
    expect(await ann.barriers()).toEqual([]);
    expect(user.file(file)).toBeUndefined();
    await owner.press('Allow');
    expect(await written(user, file)).toBe('y\n');
  });
});
