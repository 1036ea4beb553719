import { chmodSync, lstatSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { until, useInstallation } from '../support/belay.js';
import { addToken, asking, DESKTOP, DEVICES, endRuns, launch, useVisitors, written } from './visitor.js';

const CONFIG = `# Kept as it is.
secrets:   [never-in-a-browser]
policies:
  profile: coding
  rules:
    # Releases go through CI.
    - { name: no-push, match: { commands: ['git push *'] }, action: deny }

# About plans.
plans: { enabled: false }
`;
const user = useInstallation({ shared: true });
const visit = useVisitors(user);
let file, link;
const onDisk = () => readFileSync(file, 'utf8');

beforeAll(() => {
  [, file] = user.config(CONFIG);
  link = join(user.root, 'linked.yaml');
  symlinkSync(file, link);
  chmodSync(file, 0o600);
  return user.up(['--config', link]);
});
beforeEach(() => writeFileSync(file, CONFIG));
afterEach(() => endRuns(user));

async function tried(visitor, command) {
  await visitor.page.getByLabel('Command', { exact: true }).fill(command);
  await visitor.press('Try');
  return until('a verdict', () => visitor.page.getByRole('status', { name: 'Verdict' }).innerText());
}

it.each(DEVICES)(
  'lets the owner backtest, save and reload on a $device, and loses no edit made on disk',
  async (device) => {
    const name = device.device;
    const script = `${asking(`Tidy ${name}?`, 'first')}; until [ -e saved-${name} ]; do sleep 0.05; done; ${asking(`Tidy ${name} again?`, name)}; exec cat`;
    const config = { path: link, text: CONFIG };
    const { runId } = await user.api('/api/runs', {
      cwd: user.cwd,
      env: user.env,
      config,
      command: { argv: ['bash', '-c', script] },
    });
    const other = await launch(user, 'exec cat');
    await user.api(`/api/prompts/${(await user.prompt(runId)).id}/answer`, { decision: 'allow' });

    const ann = await visit(device, '/policy');
    expect(await tried(ann, 'ls && git push origin')).toMatch(/^deny\s+Rule no-push\.[^]*ls\s+allow/);
    const editor = ann.page.getByLabel('The policy, in YAML');
    const section = await editor.inputValue();
    expect(section).toBe(/policies:[^]*deny }\n/.exec(CONFIG)[0]);

    const check = async (text, outcome) => {
      await editor.fill(text);
      expect(await ann.button('Save and reload').isDisabled()).toBe(true);
      await ann.press('Validate and backtest');
      await ann.sees(outcome);
    };
    await check(section.replace('action: deny', 'action: maybe'), /linked\.yaml:7/);
    await check(`${section}agents: [{ id: mine, shell: ls }]`, 'Only `policies` can be changed here');
    const rule = `    - { name: tidy, match: { questions: ['Tidy ${name}*'] }, action: allow }\n`;
    await check(section + rule, /would change: [1-9]/);
    expect(
      await ann.page
        .getByRole('listitem')
        .filter({ hasText: `Tidy ${name}?` })
        .innerText(),
    ).toMatch(/Was\s+ask[^]*A person chose allow[^]*Now\s+allow\s+Rule tidy/);
    expect([
      await ann.page.getByLabel(runId).isChecked(),
      await ann.page.getByLabel(`Reload run ${other}`).isChecked(),
    ]).toEqual([true, false]);
    expect(await ann.barriers()).toEqual([]);

    const meanwhile = CONFIG.replace('through CI', 'by hand');
    writeFileSync(file, meanwhile);
    await ann.press('Save and reload');
    await ann.page.getByRole('group', { name: 'Now on disk' }).getByText('by hand').waitFor();
    expect([onDisk(), await editor.inputValue()]).toEqual([meanwhile, section + rule]);
    writeFileSync(file, `${meanwhile}# Added later.\n`);
    await ann.press('I have merged it');
    await check(section.replace('through CI', 'by hand') + rule, /would change: [1-9]/);
    await ann.press('Save and reload');
    await ann.sees('Saved, and 1 live run reloaded.');
    expect(onDisk()).toBe(`${meanwhile.replace('deny }\n', `deny }\n${rule}`)}# Added later.\n`);
    expect([lstatSync(link).isSymbolicLink(), statSync(file).mode & 0o777]).toEqual([true, 0o600]);
    await ann.page.getByRole('listitem').getByText('tidy', { exact: true }).waitFor();

    user.write(`saved-${name}`);
    expect(await written(user, name)).toBe('y\n');
    expect(await user.events(other, 'PolicyReloaded')).toEqual([]);
    expect(await ann.page.content()).not.toContain('never-in-a-browser');
  },
);

it("shows an operator an agent's own policy and the remembered rules, and no editor, at both sizes", async () => {
  const bo = await visit(DESKTOP, '/', await addToken(user, 'bo', 'operator'));
  await bo.atEachSize(async ({ device }) => {
    const { id } = await user.prompt(await launch(user, `${asking(`Rebuild ${device}?`, 'rebuilt')}; exec cat`));
    await user.api(`/api/prompts/${id}/answer`, { decision: 'allow', remember: 'project' });
    await bo.go('/policy');
    await bo.sees('no-push');
    await bo.page.getByLabel('Whose policy').selectOption({ index: 1 });
    await bo.sees('There are no rules.');
    expect(await tried(bo, 'git push')).toMatch(/^ask/);
    await bo.page.getByRole('list', { name: 'Remembered rules' }).getByText(`Rebuild ${device}?`).waitFor();
    expect(await bo.barriers()).toEqual([]);
    await bo.confirm('Forget');
    await bo.sees('Nothing is remembered.');
    expect(await user.api('/api/policy/remembered')).toEqual([]);
    expect(await bo.page.getByLabel('The policy, in YAML').count()).toBe(0);
    await bo.go('/');
  });
});
