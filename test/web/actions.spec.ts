import { until, useInstallation } from '../support/belay.js';
import { fakeClaude, RULES } from '../support/fake-claude.js';
import { DEVICES, endRuns, useVisitors } from './visitor.js';

const MARKUP = "ls '<img src=x onerror=alert(1)>'";
const user = useInstallation({ shared: true });
const visit = useVisitors(user);
let config;
beforeAll(() => user.up((config = user.config({ policies: { rules: RULES } }))));
afterEach(() => endRuns(user));

describe.each(DEVICES)('on a $device', (device) => {
  it("answers an agent's several held calls, and follows its actions into the replay", async () => {
    const [one, two, go] = ['one', 'two', 'go'].map((name) => `${name}-${device.device}`);
    const steps = [
      'true',
      MARKUP,
      'rm x',
      [`touch ${one}`, `touch ${two}`],
      { waitFor: go },
      'echo late',
      { waitFor: 'never' },
    ];
    const runId = await user.start(fakeClaude(user, steps), config);
    const ann = await visit(device, `/runs/${runId}/agents/claude`);
    await ann.sees('coverage: all actions');
    await ann.card(two).waitFor();
    await ann.card(one).getByLabel('Reason for a denial').fill('Use the other.');
    expect(await ann.barriers()).toEqual([]);
    await ann.press('Deny', ann.card(one));
    await ann.card(one).waitFor({ state: 'detached' });
    await ann.press('Allow', ann.card(two));
    await until('the allowed call', () => user.file(two) !== undefined);
    expect([user.file(one), user.file('denials')]).toEqual([undefined, expect.stringMatching(/Use the other\.\n$/)]);

    await ann.go(`/runs/${runId}`);
    const rows = ann.page.getByRole('list', { name: 'Actions' }).getByRole('listitem');
    const current = (text) => ann.page.locator('.timeline [aria-current]', { hasText: text }).waitFor();
    expect(await rows.filter({ hasText: MARKUP }).innerText()).toMatch(/Exit code 2\s+unasked/);
    expect(await rows.filter({ hasText: one }).innerText()).toMatch(
      /by owner \(.+\) · rule "careful" · “Use the other.”[^]*denied/,
    );
    await ann.page.getByRole('link', { name: 'rm x' }).click();
    await current('rm x');
    user.write(go);
    await ann.page.getByRole('link', { name: 'echo late' }).click();
    await current('echo late');
    expect(await ann.barriers()).toEqual([]);

    await ann.page.getByLabel('Verdict').selectOption('denied');
    await ann.sees('2 actions');
    await ann.page.getByLabel('Filter the actions').fill('RM');
    await ann.sees('1 action,');
    expect(await rows.allInnerTexts()).toEqual([expect.stringContaining('rule "no-removal"')]);
  });

  it('warns of an agent whose hooks are off, with the cause', async () => {
    const runId = await user.start([...fakeClaude(user, [{ waitFor: 'never' }]), '--bare'], config);
    const ann = await visit(device);
    await ann.sees('coverage: screen only');
    for (const path of ['/agents', `/runs/${runId}`, `/runs/${runId}/agents/claude`]) {
      await ann.go(path);
      await ann.sees('is not fully supervised');
      await ann.sees('will not hold');
      expect([path, await ann.barriers()]).toEqual([path, []]);
    }
  });
});
