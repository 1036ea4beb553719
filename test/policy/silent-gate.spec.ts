import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { until, useInstallation } from '../support/belay.js';

/** Runs the permission hook that it was launched with, as Codex does, and keeps what the hook says. */
const HOOK_CALLER = `#!/usr/bin/env node
const fs = require('node:fs');
const command = JSON.parse(/command=("(?:[^"\\\\]|\\\\.)*")/.exec(process.argv.join(' '))[1]);
const input = JSON.stringify({ tool_name: 'Bash', tool_input: { command: 'touch a' } });
const waiting = setInterval(() => {
  if (!fs.existsSync('go')) return;
  clearInterval(waiting);
  const { stdout } = require('node:child_process').spawnSync('sh', ['-c', command], { input, encoding: 'utf8' });
  fs.writeFileSync('said', JSON.stringify(stdout));
  setTimeout(() => {}, 600_000);
}, 20);
`;

const user = useInstallation({ shared: true });
beforeAll(() => user.up(['--split']));

async function hookReply(rules, meanwhile = () => undefined) {
  for (const name of ['go', 'said']) rmSync(join(user.cwd, name), { force: true });
  writeFileSync(join(user.root, 'codex'), HOOK_CALLER, { mode: 0o755 });
  const runId = await user.start([join(user.root, 'codex')], user.config({ policies: { rules } }));
  const resume = meanwhile();
  user.write('go');
  const said = await until('the hook to return', () => user.file('said'));
  resume?.();
  await user.json('end', runId);
  return JSON.parse(said);
}

const ALLOW = [{ name: 'touch', match: { commands: ['touch *'] }, action: 'allow' }];

it('says allow when the policy does', async () => {
  expect(await hookReply(ALLOW)).toContain('"behavior":"allow"');
});

it("hands over to the agent's own dialog when nobody answers", async () => {
  expect(await hookReply([])).not.toContain('allow');
});

it('hands over when the supervisor is stopped, whatever the policy would have said', async () => {
  const signal = (name) => process.kill(user.server.pids.supervisor, name);
  expect(await hookReply(ALLOW, () => (signal('SIGSTOP'), () => signal('SIGCONT')))).not.toContain('allow');
});
