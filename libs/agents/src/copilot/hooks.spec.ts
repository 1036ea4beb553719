import { join } from 'node:path';
import { firstCall, gate, prepare, readJson, requests, root, runHook, startHook } from '../../test/launch.js';

const TOUCH = { sessionId: 's', toolName: 'bash', toolArgs: { command: 'touch a' } };

async function launch() {
  const prepared = await prepare('copilot');
  const { hooks } = readJson(join(prepared.argv[1].replace('--plugin-dir=', ''), 'hooks.json'));
  const before = (payload) => startHook(hooks.preToolUse[0].bash, { cwd: root, ...payload }).ended;
  return { prepared, before, run: (event, payload) => runHook(hooks[event][0].bash, payload) };
}

it('proves its gate when its session starts, and needs none for a command that runs no model', async () => {
  const { prepared, run } = await launch();
  await run('sessionStart', {});
  expect([prepared.gate, gate.isProved]).toEqual(['working', true]);
  expect((await prepare('copilot', ['copilot', '--version'])).gate).toBeUndefined();
});

it.each([
  ['deny', { permissionDecision: 'deny', permissionDecisionReason: 'Why.' }, 0],
  ['allow', {}, 1],
])('is told of a %s, and expects a dialog only for a call that goes on', async (choice, printed, expected) => {
  const ended = (await launch()).before(TOUCH);
  await (await firstCall()).hold.reply(choice, 1000, 'Why.');
  expect([JSON.parse((await ended).stdout), requests.size]).toEqual([printed, expected]);
});

it('blocks a call when Belay goes away', async () => {
  const { prepared, before } = await launch();
  const ended = before(TOUCH);
  await firstCall();
  prepared.close();
  expect((await ended).code).toBe(2);
});

it.each([
  ['<shellId: 0 completed with exit code 0>\n<shellId: 0 completed with exit code 2>', 'failed', 2],
  ['<shellId: 0 completed with exit code 0>\nStill running.', 'finished', null],
])('ends a command on %j', async (textResultForLlm, outcome, exitCode) => {
  const { before, run } = await launch();
  const ended = before(TOUCH);
  (await firstCall()).hold.release();
  await ended;
  await run('postToolUse', { ...TOUCH, toolResult: { resultType: 'success', textResultForLlm } });
  expect(gate.ended).toEqual([{ id: gate.calls[0].id, outcome, exitCode }]);
});

it.each([
  ['grep', { paths: ['/a', '/b'], glob: '.env' }, { kind: 'read', subject: '/a\n/b\n/a/.env\n/b/.env' }],
  ['create', { path: '/a' }, { kind: 'write', subject: '/a', exact: true }],
  ['db-connect', { a: 1 }, { exact: true, toolCall: { name: 'mcp__db__connect', arguments: { a: 1 } } }],
  ['github-mcp-server-get_file', {}, { exact: true, subject: 'mcp__github-mcp-server__get_file' }],
  ['my-db-connect', {}, { kind: 'mcp', exact: false }],
  ['apply_patch', '*** Begin Patch', { kind: 'edit', exact: false }],
  ['apply_patch', '*** Begin Patch\n*** Update File: /a\n*** Move to: /b', { subject: '/a\n/b', exact: true }],
  ['apply_patch', { input: '*** Begin Patch\n*** Delete File: /a' }, { kind: 'edit', subject: '/a', exact: true }],
  ['str_replace_editor', { command: 'view', path: '/a' }, { kind: 'read', subject: '/a' }],
  ['str_replace_editor', { command: 'insert', path: '/a' }, { kind: 'edit', subject: '/a' }],
  ['powershell', { command: 'ls', note: 'x' }, { kind: 'other', toolCall: { arguments: { command: 'ls' } } }],
  ['sql', {}, { kind: 'other', risk: 'unknown' }],
])('reads a call of %s with %j', async (toolName, toolArgs, expected) => {
  void (await launch()).before({ toolName, toolArgs });
  expect((await firstCall()).question).toMatchObject(expected);
});
