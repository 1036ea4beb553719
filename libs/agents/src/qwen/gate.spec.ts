import { join } from 'node:path';
import { firstCall, gate, prepare, readJson, requests, root, startHook, write } from '../../test/launch.js';

const TOUCH = { tool_name: 'run_shell_command', tool_input: { command: 'touch a' } };
const hooksOf = ({ env }) => readJson(env.QWEN_CODE_SYSTEM_DEFAULTS_PATH).hooks;
const hook = (launch, event, payload = {}) =>
  startHook(hooksOf(launch)[event][0].hooks[0].command, { hook_event_name: event, cwd: root, ...TOUCH, ...payload })
    .ended;

async function released(launch) {
  const ended = hook(launch, 'PermissionRequest');
  const call = await firstCall();
  call.hold.release();
  await ended;
  return call;
}

it('judges a call that Qwen asks about once, before its dialog, and gives its exit code', async () => {
  const launch = await prepare('qwen');
  const { id } = await released(launch);
  expect([...requests]).toMatchObject([{ callId: id, question: { subject: 'touch a' } }]);
  expect(await hook(launch, 'PreToolUse', { tool_use_id: 'one' })).toMatchObject({ code: 0, stdout: '{}' });
  const llmContent = 'Output: Exit Code: 0\nError: (none)\nExit Code: 2\nSignal: (none)\nProcess Group PGID: 9';
  await hook(launch, 'PostToolUse', { tool_use_id: 'one', tool_response: { llmContent } });
  expect([gate.calls.length, gate.ended]).toEqual([1, [{ id, outcome: 'failed', exitCode: 2 }]]);
});

it('knows that a call was refused in its dialog once the turn is over', async () => {
  const launch = await prepare('qwen');
  const { id } = await released(launch);
  launch.idle();
  expect(gate.ended).toEqual([{ id, outcome: 'not_run', exitCode: null }]);
});

it('vetoes a call that Qwen does not ask about', async () => {
  const read = { tool_name: 'read_file', tool_input: { file_path: ' /p/my\\ key' } };
  const ended = hook(await prepare('qwen'), 'PreToolUse', read);
  const { question, hold } = await firstCall();
  expect(question).toMatchObject({ kind: 'read', subject: '/p/my\\ key\n/p/my key' });
  await hold.reply('deny', 1000, 'Why.');
  expect(JSON.parse((await ended).stdout)).toEqual({ decision: 'deny', reason: 'Why.' });
});

it('reads its settings where QWEN_HOME says', async () => {
  write('elsewhere/settings.json', { disableAllHooks: true });
  expect((await prepare('qwen', ['qwen'], { QWEN_HOME: '~/elsewhere' })).gate).toBe('missing');
});

it.each([
  [['Fix it.'], true],
  [['--yolo', '-m', 'coder', 'Fix it.'], true],
  [['-p', 'Fix it.'], true],
  [['-m', 'coder', '--add-dir', 'a', 'b'], false],
  [['-i', 'Fix', 'it.'], false],
  [['channel', 'start'], false],
])('with %j is headless: %s', async (args, headless) =>
  expect(await prepare('qwen', ['qwen', ...args])).toMatchObject({ headless }),
);

it.each([
  [['--bare'], {}, {}, '--bare'],
  [['-s'], {}, {}, '--sandbox'],
  [[], {}, { disableAllHooks: true }, 'disableAllHooks'],
  [[], { ui: { enableSpeculation: true } }, {}, 'enableSpeculation'],
  [[], { hooks: {} }, { hooks: {} }, 'both have hooks'],
])('has no gate with %j, %j for the user and %j for the project', async (args, user, project, cause) => {
  write('.qwen/settings.json', user);
  write('project/.qwen/settings.json', project);
  const launch = await prepare('qwen', ['qwen', ...args], {}, { cwd: join(root, 'project') });
  expect([launch.gate, launch.warnings[0]]).toEqual(['missing', expect.stringContaining(cause)]);
});
