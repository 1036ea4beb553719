import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { until } from '../../../../test/support/belay.js';
import { firstRequest, gate, prepare, readJson, root, startHook, write } from '../../test/launch.js';

const shell = (command, dir_path) => ({ tool_name: 'run_shell_command', tool_input: { command, dir_path } });
const at = (second) => new Date(second * 1000).toISOString();
let launch, hooks;

async function start(...args) {
  launch = await prepare('gemini', ['gemini', ...args]);
  const extensions = join(root, '.gemini/extensions');
  ({ hooks } = readJson(join(extensions, readdirSync(extensions)[0], 'hooks/hooks.json')));
}

function hook(event, payload, env = launch.env) {
  const common = { hook_event_name: event, cwd: root, timestamp: at(10), transcript_path: join(root, 'chat.jsonl') };
  return startHook(hooks[event][0].hooks[0].command, { ...common, ...payload }, env).ended;
}

async function before(payload) {
  const count = gate.calls.length;
  const ended = hook('BeforeTool', payload);
  return { ...(await until('the call', () => gate.calls[count])), ended };
}

async function released(payload) {
  const call = await before(payload);
  call.hold.release();
  await call.ended;
  return call;
}

it('reads a search under its older name', async () => {
  await start();
  const search = { tool_name: 'search_file_content', tool_input: { dir_path: '/p', include_pattern: '.env' } };
  expect((await released(search)).question).toMatchObject({ kind: 'read', subject: '/p\n/p/.env' });
});

it('proves itself only from its own launch', async () => {
  await start();
  await hook('SessionStart', {}, {});
  expect(gate.isProved).toBe(false);
  await hook('SessionStart', {});
  expect(gate.isProved).toBe(true);
});

it('blocks a call when Belay is gone, with the text that Gemini needs beside the code', async () => {
  await start();
  const { ended } = await before(shell('touch a'));
  launch.close();
  expect(await ended).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining('could not judge') });
});

it.each([
  ['read_file', { file_path: 'link/../%2eenv' }, { kind: 'read', subject: '/p/%2eenv\n/p/.env', exact: true }],
  ['write_file', { file_path: '@.e\0nv' }, { kind: 'write', subject: '/p/@.env\n/p/.env' }],
  ['replace', { file_path: 'key.pem', old_string: 'a' }, { kind: 'edit', exact: false }],
  ['read_many_files', { include: ['a', '.en*'] }, { subject: '/p/a\n/p/.en*', exact: false }],
  ['grep_search', { dir_path: 'src', include_pattern: '.env' }, { subject: '/p/src\n/p/src/.env' }],
  ['list_directory', {}, { kind: 'read', subject: '/p' }],
  ['web_fetch', { prompt: 'See http://a.test and HTTP://B.test/x' }, { subject: 'http://a.test/\nhttp://b.test/x' }],
  ['run_shell_command', { command: 'ls', dir_path: 'a/../b' }, { subject: 'ls', directory: '/p/b' }],
  ['run_shell_command', { command: 7 }, { kind: 'command', exact: false }],
  ['mcp_db_connect', {}, { kind: 'mcp', exact: false }],
  ['brand_new', {}, { kind: 'other', subject: 'brand_new', risk: 'unknown' }],
])('reads %s with %j', async (tool_name, tool_input, question) => {
  await start();
  expect((await before({ tool_name, tool_input, cwd: '/p' })).question).toMatchObject(question);
});

it.each([
  ['Output: a\nProcess Group PGID: 9', 'a', 'succeeded', 0],
  ['Output: Exit Code: 1\nExit Code: 2\nProcess Group PGID: 9', 'Exit Code: 1', 'failed', 2],
  ['Output: a\nExit Code: 3\nProcess Group PGID: 9', [[{ text: 'Exit Code: 3' }], [{ text: ' ' }]], 'finished', null],
  ['Output: (empty)\nSignal: 9\nProcess Group PGID: 9', '', 'failed', null],
  ['Command moved to background (PID: 9).', '', 'finished', null],
])('ends the right one of two calls with %j', async (text, returnDisplay, outcome, exitCode) => {
  await start();
  await released(shell('make', 'one'));
  const { id } = await released(shell('make', 'two'));
  const llmContent = `<untrusted_context>\n${text}\n</untrusted_context>`;
  await hook('AfterTool', { ...shell('make', 'two'), tool_response: { llmContent, returnDisplay } });
  expect(gate.ended).toEqual([{ id, outcome, exitCode }]);
});

describe('a dialog', () => {
  const NOTICE = { notification_type: 'ToolPermission', details: { type: 'exec', command: 'make' } };

  it('is linked to its call, which has the folder', async () => {
    await start();
    const { id } = await released(shell('make', '/one'));
    await hook('Notification', NOTICE);
    expect(await firstRequest()).toMatchObject({ callId: id, question: { directory: '/one', exact: true } });
  });

  it('is not exact if its folder is in doubt', async () => {
    await start();
    await released(shell('make', '/one'));
    await released(shell('make'));
    await hook('Notification', NOTICE);
    expect((await firstRequest()).question.exact).toBe(false);
  });
});

describe('a call that the transcript has as cancelled', () => {
  function cancel(reason, second) {
    const result = [{ functionResponse: { response: { error: `[Operation Cancelled] Reason: ${reason}` } } }];
    const call = { name: 'run_shell_command', args: { command: 'make' }, status: 'cancelled', result };
    write('chat.jsonl', `${JSON.stringify({ toolCalls: [{ ...call, timestamp: at(second) }] })}\n`);
    launch.idle();
  }

  it.each([
    ['User denied execution.', 11, ['not_run']],
    ['Operation cancelled by user', 11, ['unknown']],
    ['User denied execution.', 9, []],
  ])('with %j at second %d ends as %j', async (reason, second, outcomes) => {
    await start();
    await released(shell('make'));
    cancel(reason, second);
    expect(gate.ended.map(({ outcome }) => outcome)).toEqual(outcomes);
  });

  it('has its hook denied if it was still held', async () => {
    await start();
    const { ended } = await before(shell('make'));
    cancel('Operation cancelled by user', 11);
    expect([JSON.parse((await ended).stdout).decision, gate.ended[0].outcome]).toEqual(['deny', 'not_run']);
  });
});

it('asks about a headless call that was released, and gives the permit only with an allow', async () => {
  await start('-p', 'Go');
  const replies = [];
  for (const choice of ['allow', 'deny']) {
    const { id, hold, ended } = await before(shell('make', 'lib'));
    hold.release();
    expect(gate.asked.at(-1).callId).toBe(id);
    await gate.asked.at(-1).reply(choice, 1000, 'Why.');
    replies.push(JSON.parse((await ended).stdout));
  }
  const tool_input = { command: 'make', dir_path: expect.stringMatching(/^lib\/belay-\w{32}\/\.\.$/) };
  expect(replies).toEqual([
    { decision: 'allow', hookSpecificOutput: { tool_input } },
    { decision: 'deny', reason: 'Why.' },
  ]);
});
