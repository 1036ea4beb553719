import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { until, useInstallation } from '../support/belay.js';

/** Runs one of the hooks that it was launched with, as Codex does, and keeps what the hook says. */
const hookCaller = (event) => `#!/usr/bin/env node
const fs = require('node:fs');
const command = JSON.parse(/hooks\\.${event}=.*?command=("(?:[^"\\\\]|\\\\.)*")/.exec(process.argv.join(' '))[1]);
const input = JSON.stringify({ hook_event_name: '${event}', tool_name: 'Bash', tool_input: { command: 'touch a' } });
const waiting = setInterval(() => {
  if (!fs.existsSync('go')) return;
  clearInterval(waiting);
  const { status, stdout } = require('node:child_process').spawnSync('sh', ['-c', command], { input, encoding: 'utf8' });
  fs.writeFileSync('said', JSON.stringify({ status, stdout }));
  setTimeout(() => {}, 600_000);
}, 20);
`;

const user = useInstallation({ shared: true });
beforeAll(() => user.up(['--split']));

async function hookReply(event, rules, meanwhile = () => undefined) {
  for (const name of ['go', 'said']) rmSync(join(user.cwd, name), { force: true });
  writeFileSync(join(user.root, 'codex'), hookCaller(event), { mode: 0o755 });
  const runId = await user.start([join(user.root, 'codex')], user.config({ policies: { rules } }));
  const resume = meanwhile();
  user.write('go');
  const said = await until('the hook to return', () => user.file('said'));
  resume?.();
  await user.json('end', runId);
  return JSON.parse(said);
}

const NO_DECISION = { status: 0, stdout: '{}' };
const ALLOW = [{ name: 'touch', match: { commands: ['touch *'] }, action: 'allow' }];

it('says allow when the policy does', async () => {
  expect((await hookReply('PermissionRequest', ALLOW)).stdout).toContain('"behavior":"allow"');
});

it("hands over to the agent's own dialog when nobody answers", async () => {
  expect(await hookReply('PermissionRequest', [])).toEqual(NO_DECISION);
});

it('hands over when the supervisor is stopped, whatever the policy would have said', async () => {
  const signal = (name) => process.kill(user.server.pids.supervisor, name);
  const pause = () => (signal('SIGSTOP'), () => signal('SIGCONT'));
  expect(await hookReply('PermissionRequest', ALLOW, pause)).toEqual(NO_DECISION);
});

it('blocks a denied call before Codex asks anything', async () => {
  expect(await hookReply('PreToolUse', [{ ...ALLOW[0], action: 'deny' }])).toEqual({ status: 2, stdout: '' });
});
