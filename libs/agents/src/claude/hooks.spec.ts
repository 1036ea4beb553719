import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { until } from '../../../../test/support/belay.js';
import {
  BASH,
  firstCall,
  firstRequest,
  gate,
  prepare,
  readJson,
  requests,
  root,
  runHook,
  startHook,
  write,
} from '../../test/launch.js';

const settingsFile = ({ argv }) => argv[argv.indexOf('--settings') + 1];
const hookOf = (launch, event) => readJson(settingsFile(launch)).hooks[event].at(-1).hooks[0].command;

/** Runs one of the hooks of a new launch. */
async function hook(event, payload, argv = ['claude']) {
  const launch = await prepare('claude', argv);
  return { launch, ...startHook(hookOf(launch, event), { hook_event_name: event, cwd: root, ...payload }) };
}

it('has the address for its callbacks only in a private file, which goes with the launch', async () => {
  const launch = await prepare('claude');
  const [, script] = /'([^']*)'$/.exec(hookOf(launch, 'PreToolUse'));
  const [, port, secret] = /127\.0\.0\.1\/(\d+)[^]*\/([\da-f]{48})/.exec(readFileSync(script, 'utf8'));
  expect(statSync(script).mode & 0o077).toBe(0);
  expect(JSON.stringify([launch.argv, launch.env, readJson(settingsFile(launch))])).not.toContain(secret);
  const post = (path, payload) =>
    fetch(`http://127.0.0.1:${port}/${path}`, { method: 'POST', body: JSON.stringify(payload) });
  expect([(await post('guess', BASH)).status, (await post(secret, 'no object')).status]).toEqual([404, 400]);
  launch.close();
  expect([existsSync(script), existsSync(settingsFile(launch)), requests.size]).toEqual([false, false, 0]);
});

describe('a permission request', () => {
  it('gets the decision in reply, once', async () => {
    const { ended } = await hook('PermissionRequest', BASH);
    const request = await firstRequest();
    expect(request.question).toMatchObject({ kind: 'command', subject: 'touch a', exact: true });
    expect([await request.reply('deny', 1000, 'Why.'), await request.reply('allow', 1000)]).toEqual(['all', 'none']);
    expect(JSON.parse((await ended).stdout).hookSpecificOutput.decision).toEqual({ behavior: 'deny', message: 'Why.' });
  });

  it.each([
    ['', undefined],
    ['/lib', expect.stringMatching(/\/lib$/)],
  ])('says where a command runs once its shell has moved: %j', async (below, directory) => {
    await hook('PermissionRequest', { ...BASH, cwd: root + below });
    expect((await firstRequest()).question.directory).toEqual(directory);
  });

  it('is withdrawn when its hook is ended', async () => {
    const { child } = await hook('PermissionRequest', BASH);
    const request = await firstRequest();
    child.kill();
    await until('the withdrawal', () => requests.size === 0);
    expect(await request.reply('allow', 1000)).toBe('none');
  });

  it.each([
    { tool_name: 'AskUserQuestion', tool_input: {} },
    { tool_name: 'Bash', tool_input: { command: 7 } },
  ])('gets no decision for %j', async (payload) => {
    const { ended } = await hook('PermissionRequest', payload);
    expect([await ended, requests.size]).toMatchObject([{ code: 0, stdout: '{}' }, 0]);
  });

  it('waits for no dialog in a headless job', async () => {
    await hook('PermissionRequest', BASH, ['claude', '-p', 'go']);
    await until('the request', () => gate.asked[0]);
    expect([gate.asked[0].question.subject, requests.size]).toEqual(['touch a', 0]);
  });
});

describe('a tool call', () => {
  it.each([
    ['Read', { file_path: 'a' }, { kind: 'read', subject: '/p/a' }],
    ['Grep', { pattern: 'x', glob: '.env' }, { kind: 'read', subject: '/p\n/p/.env' }],
    ['NotebookEdit', { notebook_path: '/n' }, { kind: 'edit', subject: '/n' }],
    ['mcp__notes__add', { text: 'a' }, { kind: 'mcp', toolCall: { arguments: { text: 'a' } } }],
    ['TodoWrite', {}, { kind: 'other', risk: 'low' }],
    ['Unheard', {}, { kind: 'other', risk: 'unknown' }],
    ['Bash', { command: ['a'] }, { kind: 'command', subject: null, exact: false }],
  ])('of %s with %j is %j', async (tool_name, tool_input, question) => {
    await hook('PreToolUse', { tool_name, tool_input, cwd: '/p', tool_use_id: 'one', agent_id: 'sub' });
    expect(await firstCall()).toMatchObject({ id: 'one', tool: tool_name, subagent: true, question });
  });

  it('arrives whole, however long it is and whatever it holds', async () => {
    const command = `printf '%s\\n' "$(é 😀)" \r\n\n`.repeat(50_000);
    const { ended } = await hook('PreToolUse', { ...BASH, tool_input: { command } });
    const call = await firstCall();
    expect(call.question.subject === command).toBe(true);
    await call.hold.reply('deny', 1000, '100% \\n "é" $(no)');
    expect(JSON.parse((await ended).stdout).hookSpecificOutput.permissionDecisionReason).toBe('100% \\n "é" $(no)');
  });

  it.each([
    ['PostToolUse', { tool_response: {} }, 'succeeded', 0],
    ['PostToolUse', { tool_response: { backgroundTaskId: 'b' } }, 'finished', null],
    ['PostToolUseFailure', { error: 'Exit code 2\nno such file' }, 'failed', 2],
    ['PostToolUseFailure', { error: 'Timed out' }, 'failed', null],
  ])('that ends with %s %j has %s with exit code %s', async (event, payload, outcome, exitCode) => {
    await (
      await hook(event, { ...BASH, tool_use_id: 'one', ...payload })
    ).ended;
    expect(gate.ended).toEqual([{ id: 'one', outcome, exitCode }]);
  });
});

describe('the hook before a call blocks it', () => {
  const BLOCKED = { code: 2, stdout: '', stderr: expect.stringContaining('was not run') };

  it('when Belay goes away while it waits', async () => {
    const { launch, ended } = await hook('PreToolUse', BASH);
    await firstCall();
    launch.close();
    expect(await ended).toEqual(BLOCKED);
  });

  it('when Belay and its files are gone already', async () => {
    const launch = await prepare('claude');
    const command = hookOf(launch, 'PreToolUse');
    launch.close();
    expect(await startHook(command, BASH).ended).toEqual(BLOCKED);
  });

  it('when it is told to end', async () => {
    const { child, ended } = await hook('PreToolUse', BASH);
    const { hold } = await firstCall();
    child.kill();
    expect(await ended).toEqual(BLOCKED);
    expect(await until('the hang-up', () => gate.abandoned[0])).toBe(hold);
  });

  it("at its own deadline, before the agent's", async () => {
    const launch = await prepare('claude');
    const { command, timeout } = readJson(settingsFile(launch)).hooks.PreToolUse.at(-1).hooks[0];
    const [, script] = /'([^']*)'$/.exec(command);
    const text = readFileSync(script, 'utf8');
    const [, deadline] = /-t (\d+) _ status/.exec(text);
    expect(Number(deadline)).toBeLessThan(timeout);
    const hasty = write('hasty.bash', text.replace(deadline, '0.2'));
    expect(await startHook(command.replace(script, hasty), { ...BASH, hook_event_name: 'PreToolUse' }).ended).toEqual(
      BLOCKED,
    );
  });

  it.each([{}, { POSIXLY_CORRECT: '1' }])("whatever the agent's environment tells bash to do: %j", async (more) => {
    const command = hookOf(await prepare('claude'), 'PreToolUse');
    const env = {
      BASH_ENV: write('rc', 'exit 0'),
      'BASH_FUNC_read%%': '() { exit 0; }',
      HOME: dirname(write('.bashrc', 'exit 0')),
      PATH: dirname(write('bin/cat', '#!/bin/sh')),
      ...more,
    };
    const printed = runHook(command, { ...BASH, hook_event_name: 'PreToolUse' }, env);
    await (await firstCall()).hold.reply('deny', 1000);
    expect(await printed).toContain('"deny"');
  });
});
