import { appendFileSync } from 'node:fs';
import { until } from '../../../../test/support/belay.js';
import { BASH, clock, firstCall, firstRequest, gate, prepare, requests, startHook, write } from '../../test/launch.js';

/** A new launch, whose `hook` starts the hook of an event. */
async function launched(argv = ['codex'], past = '') {
  const launch = await prepare('codex', argv);
  const rollout = write('rollout.jsonl', past);
  const hook = (event, payload) => {
    const setting = launch.argv.find((word) => word.startsWith(`hooks.${event}=`));
    const command = JSON.parse(/command=("(?:[^"\\]|\\.)*"),timeout/.exec(setting)[1]);
    const common = { hook_event_name: event, transcript_path: rollout, turn_id: 'turn', tool_use_id: 'one' };
    return startHook(command, { ...common, ...payload }).ended;
  };
  const record = (payload) => {
    appendFileSync(rollout, `${JSON.stringify({ payload })}\n`);
    clock.advanceTo(clock.now() + 1000);
  };
  const release = async (payload) => {
    const ended = hook('PreToolUse', payload);
    (await firstCall()).hold.release();
    await ended;
  };
  return { launch, hook, record, release };
}

describe('a permission request', () => {
  const NETWORK = { tool_name: 'Bash', tool_input: { command: 'npm test', description: 'network-access example.com' } };

  it('is handed over to its own dialog after two seconds, whose subject is still known', async () => {
    const ended = (await launched()).hook('PermissionRequest', BASH);
    const held = await firstRequest();
    clock.advanceTo(2000);
    expect((await ended).stdout).toBe('{}');
    expect([...requests].map(({ question, reply }) => [question.subject, reply])).toEqual([['touch a', undefined]]);
    expect(await held.reply('allow', 1000)).toBe('none');
  });

  it('gets no decision when Belay is gone', async () => {
    const { launch, hook } = await launched();
    const ended = hook('PermissionRequest', BASH);
    await firstRequest();
    launch.close();
    expect(await ended).toMatchObject({ code: 0, stdout: '' });
  });

  it('to reach a host is left to its dialog, so that a rule for the command cannot allow it', async () => {
    expect((await (await launched()).hook('PermissionRequest', NETWORK)).stdout).toBe('{}');
    expect(requests.size).toBe(0);
  });

  it('to reach a host waits in a headless job, and not as its command', async () => {
    void (await launched(['codex', 'exec', 'go'])).hook('PermissionRequest', NETWORK);
    const { question } = await until('the request', () => gate.asked[0]);
    expect(question).toMatchObject({ kind: 'other', toolCall: { arguments: NETWORK.tool_input } });
  });
});

describe('a tool call', () => {
  const PATCH =
    '*** Begin Patch\n*** Update File: a\n*** Move to: /etc/b\n+*** Add File: text\n *** Delete File: ../c\n*** End Patch';

  it.each([
    ['Bash', { command: 'ls' }, { kind: 'command', subject: 'ls', directory: '/p' }],
    ['apply_patch', { command: PATCH }, { kind: 'edit', subject: '/p/a\n/etc/b\n/p/../c' }],
    ['apply_patch', { command: 'no patch' }, { kind: 'edit', subject: null, exact: false }],
    ['view_image', { path: 'a.png' }, { kind: 'read', subject: '/p/a.png' }],
    ['update_plan', {}, { kind: 'other', risk: 'low' }],
    ['unheard', {}, { kind: 'other', risk: 'unknown' }],
  ])('of %s with %j is %j', async (tool_name, tool_input, question) => {
    void (await launched()).hook('PreToolUse', { tool_name, tool_input, cwd: '/p', agent_id: 'sub' });
    expect(await firstCall()).toMatchObject({ id: 'one', tool: tool_name, subagent: true, question });
  });

  it('is denied by exit code, with the whole reason', async () => {
    const reason = '100% \\n \\c "é" \\" $(no) &\nand a second line\\';
    const ended = (await launched()).hook('PreToolUse', BASH);
    await (await firstCall()).hold.reply('deny', 1000, reason);
    expect(await ended).toEqual({ code: 2, stdout: '', stderr: reason });
  });

  it('is blocked when Belay goes away while it waits', async () => {
    const { launch, hook } = await launched();
    const ended = hook('PreToolUse', BASH);
    await firstCall();
    launch.close();
    expect((await ended).code).toBe(2);
  });

  it.each([
    [{ status: 'failed', process_id: '1', exit_code: 2 }, 'failed', 2],
    [{ status: 'failed', process_id: '1', exit_code: -1 }, 'failed', null],
    [{ status: 'failed' }, 'not_run', null],
    [{ status: 'declined', exit_code: 1 }, 'not_run', null],
  ])('that the rollout ends with %j has %s with exit code %s', async (item, outcome, exitCode) => {
    const { release, record } = await launched();
    await release(BASH);
    record({ type: 'task_complete', turn_id: 'turn' });
    record({ type: 'item_completed', item: { type: 'CommandExecution', id: 'one', ...item } });
    expect(gate.ended).toEqual([{ id: 'one', outcome, exitCode }]);
  });

  it('has no exit code where Codex keeps no rollout', async () => {
    const { release, hook } = await launched();
    await release({ ...BASH, transcript_path: null });
    await hook('PostToolUse', { ...BASH, transcript_path: null });
    expect(gate.ended).toEqual([{ id: 'one', outcome: 'finished', exitCode: null }]);
  });
});

describe('text for a running program', () => {
  const code = (input) => ({ type: 'custom_tool_call', name: 'exec', input });
  const direct = { type: 'function_call', name: 'write_stdin', arguments: '{"session_id":1,"chars":"y"}' };

  it.each([
    [direct, ['y']],
    [code('await tools.write_stdin({ session_id: 1, chars: "rm \\"a\\"" })'), ['rm "a"']],
    [code('tools.write_stdin({ session_id, chars: text }); tools.write_stdin({ session_id, chars })'), [null, null]],
    [code('tools.write_stdin({ session_id, chars: "" }); tools.write_stdin({ session_id })'), []],
  ])('in %j is observed as %j, and that of a resumed past is not', async (payload, subjects) => {
    const { launch, hook, record } = await launched(['codex'], `${JSON.stringify({ payload: direct })}\n`);
    await hook('SessionStart');
    record(payload);
    launch.close();
    expect(gate.calls).toMatchObject(subjects.map((subject) => ({ question: { subject }, hold: null })));
  });
});
