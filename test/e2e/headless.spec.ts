import { spawn } from 'node:child_process';
import { hash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { buffer, text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { WebSocket } from 'ws';
import { BELAY, freeze, isAlive, SHAPES, until, useInstallation } from '../support/belay.js';
import { addToken } from '../support/gateway.js';
import { inTerminal } from '../support/terminal.js';

/** `claude -p SCRIPT` runs the script. `hook JSON` calls Belay's hook as the real one does. */
const FAKE_CLAUDE = `#!/bin/bash
while [ "$1" != -p ]; do [ "$1" = --settings ] && settings=$2; shift; done
hook() { sh -c "$(node -p 'require(process.argv[1]).hooks.PreToolUse[0].hooks[0].command' "$settings")" <<<"$1"; }
eval "$2"
`;
const CALL = JSON.stringify({
  hook_event_name: 'PreToolUse',
  tool_use_id: 'one',
  tool_name: 'Bash',
  tool_input: { command: 'touch careful' },
});
const MIB = 2 ** 20;
const digest = (bytes) => `${bytes.length} ${hash('sha256', bytes)}`;

function claudeOf(user) {
  const program = join(user.root, 'bin', 'claude');
  mkdirSync(join(user.root, 'bin'), { recursive: true });
  writeFileSync(program, FAKE_CLAUDE, { mode: 0o755 });
  return program;
}

const argsFor = (user, script, flags = []) => ['run', ...flags, '--', claudeOf(user), '-p', script];

/** Its stdout fills up until `result` is called. */
function start(user, script, { flags, env, stdin = 'pipe' } = {}) {
  const child = spawn(process.execPath, [BELAY, ...argsFor(user, script, flags)], {
    cwd: user.cwd,
    env: { ...user.env, BELAY_DATA: user.data, ...env },
    stdio: [stdin, 'pipe', 'pipe'],
  });
  child.stdin?.on('error', () => undefined);
  // Node throws away the output of a child that exits before anything has begun to read it.
  const stdout = child.stdout.pipe(new PassThrough());
  const [exited, stderr] = [once(child, 'exit'), text(child.stderr)];
  const result = async () => ({ stdout: await buffer(stdout), stderr: await stderr, code: (await exited)[0] });
  return { child, exited, result };
}

function describeStreams(user, options = () => ({})) {
  it('passes binary stdin and stdout byte for byte, apart from stderr, and exits as the agent did', async () => {
    const input = randomBytes(3 * MIB);
    const { child, result } = start(user, 'echo warned >&2; cat; exit 7', options());
    child.stdin.end(input);
    const { stdout, stderr, code } = await result();
    expect([digest(stdout), code]).toEqual([digest(input), 7]);
    expect(stderr).toMatch(/^belay: Coverage: actions, once the agent's hook calls in\./);
    expect(stderr).toMatch(/^warned$/m);
  });

  it('holds the agent back for a slow reader, which loses nothing', async () => {
    const { result } = start(user, 'touch began; seq 4000000; rm began', options());
    await until('the agent to begin', () => user.file('began') === '');
    await sleep(1500);
    expect(user.file('began')).toBe('');
    const lines = Buffer.from(Array.from({ length: 4_000_000 }, (_, at) => `${at + 1}\n`).join(''));
    expect(digest((await result()).stdout)).toBe(digest(lines));
  });
}

describe('a headless job that is its own server', () => {
  const user = useInstallation();
  describeStreams(user);

  it('redacts the recording and stderr but not stdout, journals no stdin, and reads no dialog', async () => {
    const script = String.raw`cat >/dev/null; printf 'one\nkey correct'; echo "said $API_TOKEN" >&2; sleep 0.2
      printf -- '-horse\nDo you want to proceed? [y/N] '; sleep 1`;
    const { child, result } = start(user, script, { env: { API_TOKEN: 'correct-horse' } });
    child.stdin.end('only-on-stdin');
    const { stdout, stderr } = await result();
    expect(String(stdout)).toBe('one\nkey correct-horse\nDo you want to proceed? [y/N] ');
    expect(stderr).toContain('said [REDACTED]\n');
    const replay = (await user.belay(['replay', 'last', '--screen', 'claude'])).stdout;
    for (const line of [/^one$/m, /^key \[REDACTED]$/m, /^said \[REDACTED]$/m]) expect(replay).toMatch(line);
    const events = await user.events('last');
    expect(events.map(({ type }) => type)).not.toContain('PromptDetected');
    expect(JSON.stringify(events)).not.toContain('only-on-stdin');
    expect(readdirSync(user.data, { recursive: true }).filter((name) => name.includes('pipes-'))).toEqual([]);
  });

  it('gives no end of file for a pipe that stays silent, and an empty stdin for /dev/null or a terminal', async () => {
    const script = 'read -r -t 1; echo "read $?"';
    expect(String((await start(user, script).result()).stdout)).toBe('read 142\n');
    expect(String((await start(user, script, { stdin: 'ignore' }).result()).stdout)).toBe('read 1\n');
    const terminal = inTerminal(user, argsFor(user, script));
    await terminal.shows('read 1');
    expect([await terminal.exited, terminal.text()]).toEqual([0, expect.not.stringContaining('read 142')]);
  });

  it('can open /dev/stdin after its writer has finished, and need not read its input', async () => {
    const late = await user.belay(argsFor(user, 'sleep 0.3; cat /dev/stdin'), { input: 'late' });
    expect(late.stdout).toBe('late');
    const deaf = await user.belay(argsFor(user, 'exec <&-; sleep 0.3; echo done'), { input: randomBytes(MIB) });
    expect([deaf.code, deaf.stdout]).toEqual([0, 'done\n']);
  });

  it('exits as a shell does for a signal, and ends the whole tree when its reader leaves', async () => {
    expect((await start(user, 'kill -USR2 $$').result()).code).toBe(140);
    const { child, exited } = start(user, 'setsid sleep 600 & echo $! > pid; while echo more; do sleep 0.05; done');
    await once(child.stdout, 'data');
    child.stdout.destroy();
    expect((await exited)[0]).toBe(141);
    expect(isAlive(Number(user.file('pid')))).toBe(false);
  });

  it("keeps stdout for Belay's own lines with --json", async () => {
    const { items, stderr } = await user.belay(argsFor(user, 'cat', ['--json']), { input: 'not json\n' });
    expect(items).toMatchObject([{ agentId: 'claude' }, { status: 'exited', exitCode: 0 }]);
    expect(stderr).toContain('not json\n');
  });

  it('announces a held call at a terminal too', async () => {
    const rules = [{ name: 'careful', match: { commands: ['touch careful'] }, action: 'ask' }];
    const terminal = inTerminal(user, argsFor(user, `hook '${CALL}'`, user.config({ policies: { rules } })));
    await terminal.shows('touch careful');
    await user.json('allow', (await user.json('prompts')).items[0].id);
    await terminal.shows('"allow"');
    expect(await terminal.exited).toBe(0);
  });

  it('says when the hook never called in, which with require_gate fails the job', async () => {
    const warned = await user.belay(argsFor(user, 'true'));
    expect([warned.code, warned.stderr]).toEqual([0, expect.stringContaining("has not run Belay's hook")]);
    const strict = user.config({ policies: { require_gate: true } });
    const stopped = await user.belay(argsFor(user, 'true', strict));
    expect([stopped.code, stopped.stderr]).toEqual([1, expect.stringContaining('gate_missing')]);
    const refused = await user.belay([...argsFor(user, 'touch ran', strict), '--settings', 'no-such-file']);
    expect([refused.code, refused.stderr]).toEqual([1, expect.stringContaining('the policy sets require_gate')]);
    expect(user.file('ran')).toBeUndefined();
  });

  it('runs as a task, which reads its prompt on stdin and passes on its stdout alone', async () => {
    const command = [claudeOf(user), '-p', 'echo noise >&2; sed -n 1p | tr a-z A-Z'];
    const tasks = [
      { id: 'ask', agent: 'quiet', prompt: 'say it loud', writes: false },
      { id: 'tell', command, depends_on: ['ask'], writes: false },
    ];
    user.write('plan.yaml', JSON.stringify({ name: 'loud', tasks }));
    const config = user.config({ agents: [{ id: 'quiet', command }] });
    expect(await user.belay(['plan', 'run', 'plan.yaml', ...config])).toMatchObject({ code: 0 });
    const { outputs } = (await user.events('last', 'RunStarted'))[0].data.plan;
    const [kept] = readdirSync(outputs).filter((name) => name.startsWith('ask') && !name.endsWith('.briefing'));
    expect(readFileSync(join(outputs, kept), 'utf8')).toBe('SAY IT LOUD\n');
  });

  it('refuses --once for a program that has no turns, and states no coverage for one', async () => {
    const refused = await user.belay(['run', '--once', '--', 'touch', 'ran']);
    expect([refused.code, user.file('ran')]).toEqual([2, undefined]);
    expect(refused.stderr).toContain('--once needs an agent');
    expect(await user.belay(['run', '--', 'true'])).toMatchObject({ code: 0, stderr: '' });
  });
});

describe.each(SHAPES)('a headless job over --url, $shape', ({ flags }) => {
  const server = useInstallation({ shared: true });
  const user = useInstallation();
  let env;
  beforeAll(async () => {
    const { url } = await server.up(flags);
    env = { BELAY_URL: url, BELAY_TOKEN: await addToken(server, 'ci', 'operator', true) };
  });
  describeStreams(user, () => ({ env }));

  it('has an empty stdin when it is detached', async () => {
    const events = await server.ended(await server.start([claudeOf(server), '-p', 'cat; exit 3']));
    expect(events.find(({ type }) => type === 'ProcessExited').data.exitCode).toBe(3);
  });

  it('shows others its terminal, and gives them neither its streams nor its stdin', async () => {
    const { child, result } = start(user, 'echo first; echo second >&2; touch began; cat', { env });
    await until('the agent to begin', () => user.file('began') === '');
    const [{ runId }] = await server.api('/api/agents');
    const asOwner = async (attach, next) => {
      const headers = { authorization: `Bearer ${server.server.token}` };
      const socket = new WebSocket(`${server.server.url.replace('http', 'ws')}/api/ws`, { headers });
      const seen = [];
      socket.on('message', (data) => seen.push(JSON.parse(data)));
      await once(socket, 'open');
      socket.send(JSON.stringify({ type: 'attach', runId, agentId: 'claude', ...attach }));
      if (next) socket.send(JSON.stringify(next));
      await until('a refusal', () => seen.some(({ type }) => type === 'refused'));
      if (next) await until('the screen', () => seen.some(({ base64 = '' }) => atob(base64).includes('first\r\n')));
      socket.close();
      return seen.find(({ type }) => type === 'refused').message;
    };
    expect(await asOwner({ stream: 'stdout' })).toContain('Only the follower');
    expect(await asOwner({ stream: 'stdout', follower: true })).toContain('Only the token that launched');
    expect(await asOwner({}, { type: 'stdin', offset: 0, base64: 'eA==', end: true })).toContain('Only the follower');
    child.stdin.end('mine');
    expect(String((await result()).stdout)).toBe('first\nmine');
  });

  it('does not give its stdin to the process of a restart', async () => {
    const script = 'cat; test -e began || { touch began; sleep 600; }; echo again';
    const { child, exited, result } = start(user, script, { env });
    child.stdin.end('input\n');
    await until('the agent to begin', () => user.file('began') === '');
    await server.json('restart', 'claude');
    await exited;
    const { stdout, stderr, code } = await result();
    expect([String(stdout), code]).toEqual(['input\nagain\n', 0]);
    expect(stderr).toContain('Its stdin is empty');
  });

  if (flags.length === 0) return;

  it('fails rather than leave a gap, when the runner has given up on its reader', async () => {
    const script = 'touch began; until test -e go; do sleep 0.05; done; seq 1000000; touch printed';
    const finished = start(user, script, { env }).result();
    await until('the agent to begin', () => user.file('began') === '');
    const { gateway } = server.server.pids;
    await freeze(gateway);
    user.write('go');
    await until('the agent to be let go', () => user.file('printed') === '').finally(() =>
      process.kill(gateway, 'SIGCONT'),
    );
    expect(await finished).toMatchObject({ code: 1, stderr: expect.stringContaining('output_lost') });
  });

  it('sends stdin once and in order while the supervisor, the gateway and the runner are killed', async () => {
    const parts = [0, 1, 2, 3].map(() => randomBytes(MIB));
    const { child, result } = start(user, 'touch began; cat', { env });
    const finished = result();
    await until('the agent to begin', () => user.file('began') === '');
    for (const [at, service] of ['supervisor', 'gateway', 'runner'].entries()) {
      child.stdin.write(parts[at]);
      await server.kill(service);
    }
    child.stdin.end(parts[3]);
    const { stdout, code } = await finished;
    expect([digest(stdout), code]).toEqual([digest(Buffer.concat(parts)), 0]);
  });

  it('fails when its runner and the keeper die, and its orphan is ended', async () => {
    const { result } = start(user, 'trap "" HUP; echo $$ > pid; sleep 600', { env });
    const pid = Number(await until('the pid', () => user.file('pid')));
    await server.loseRunner();
    expect(await result()).toMatchObject({ code: 1, stderr: expect.stringContaining('process_lost') });
    await until('the orphan to be ended', () => !isAlive(pid));
  });
});
