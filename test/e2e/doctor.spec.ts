import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { useInstallation } from '../support/belay.js';
import { fakeClaude, RULES } from '../support/fake-claude.js';
import { startNatsServer } from '../support/nats-server.js';

const user = useInstallation();
const findings = async (...args) =>
  (await user.json('doctor', ...args)).items.map(({ check, status, message }) => `${status} ${check}: ${message}`);

it('finds nothing wrong with a new installation, and creates nothing', async () => {
  const { code, items } = await user.json('doctor');
  expect([code, items.map(({ status }) => status)]).toEqual([0, ['ok', 'ok', 'ok', 'ok', 'ok']]);
  expect(readdirSync(user.root)).toEqual(['project']);
});

it('says, as status does, that an agent never asks or is an untested version, and runs none to find out', async () => {
  const folder = join(user.root, '9.9.9');
  mkdirSync(folder);
  for (const name of ['claude', 'gemini'])
    writeFileSync(join(folder, name), '#!/bin/sh\n: > ran\nexec sleep 600\n', { mode: 0o755 });
  const reckless = [join(folder, 'claude'), '--dangerously-skip-permissions'];
  const agents = [
    { id: 'reckless', command: reckless },
    { id: 'gemini', command: [join(folder, 'gemini')] },
    { id: 'missing', command: ['no-such-program'] },
  ];
  const warnings = [
    expect.stringMatching(/reckless: Launched with --dangerously.*without asking/),
    expect.stringMatching(/reckless: Version 9\.9\.9 of claude is untested/),
  ];
  expect(await findings(...user.config({ agents }))).toEqual(
    expect.arrayContaining([...warnings, expect.stringMatching(/^failed agent missing: .*not found/)]),
  );
  expect(await findings(...user.config({ agents: [agents[1]] }))).toContainEqual(
    expect.stringMatching(/^ok agent gemini/),
  );
  expect([user.file('ran'), existsSync(join(user.root, '.gemini'))]).toEqual([undefined, false]);

  await user.start(reckless, ['--name', 'reckless']);
  expect((await user.belay(['status'])).stderr.split('\n')).toEqual(expect.arrayContaining(warnings));
  expect(await findings()).toEqual(expect.arrayContaining(warnings));
});

it("states each agent's coverage, and fails for one that require_gate would refuse", async () => {
  const agents = [
    { id: 'gated', command: fakeClaude(user, []) },
    { id: 'bare', command: [...fakeClaude(user, []), '--bare'] },
  ];
  const gated = expect.stringMatching(/^ok agent gated: .*Each tool call is judged/);
  expect(await findings(...user.config({ agents, policies: { rules: RULES } }))).toEqual(
    expect.arrayContaining([
      gated,
      expect.stringMatching(/^warning agent bare: .*Only prompts that show on the screen/),
      expect.stringMatching(/^warning agent bare: .*--bare/),
      expect.stringMatching(/^warning agent bare: These denies will not hold.*"no-removal"/),
    ]),
  );
  expect(await findings(...user.config({ agents, policies: { require_gate: true } }))).toEqual(
    expect.arrayContaining([gated, expect.stringMatching(/^failed agent bare: .*require_gate.*--bare/)]),
  );
});

it('fails on a config that does not load, and goes on to the other checks', async () => {
  const { code, items } = await user.json('doctor', ...user.config('polices: {}'));
  expect([code, items[0].status, items.length]).toEqual([1, 'failed', 5]);
});

it('keeps the journal in JetStream by one setting, and says that it cannot tell whether that syncs', async () => {
  const nats = await startNatsServer({ args: ['-js', '-sd', join(user.root, 'jetstream')] });
  try {
    const config = user.config({ journal: nats.url });
    const server = await user.up(['--split', ...config]);
    const runId = await user.script('read -r -p "Go on? [y/N] " answer; echo "$answer" > answer');
    await user.json('allow', (await user.prompt(runId)).id);
    await user.ended(runId);
    server.child.kill('SIGTERM');
    await server.exited;

    expect([user.file('answer'), existsSync(join(user.data, 'journal.sqlite'))]).toEqual(['y\n', false]);
    expect((await user.json('verify', runId, ...config)).items).toMatchObject([
      { ok: true, keyTrusted: true, recordings: 1 },
    ]);
    expect(await findings(...config)).toContainEqual(
      expect.stringMatching(/^warning journal: .*cannot tell whether it syncs/),
    );
  } finally {
    await nats.stop();
  }
});
