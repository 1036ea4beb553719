import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { freeze, isAlive, until, useInstallation } from '../support/belay.js';
import { fakeClaude, RULES } from '../support/fake-claude.js';
import { inTerminal } from '../support/terminal.js';

const ASK = 'echo $$ > pid; printf "Deploy? [y/N] "; exec cat > read';
const awaitFile = (name) => `until [ -e ${name} ]; do sleep 0.02; done`;
const pidOf = async (user, file = 'pid') => Number(await until('the agent', () => user.file(file)));
const typesOf = (events) => events.map(({ type }) => type);
const answer = (user, id, body) => user.api(`/api/prompts/${id}/answer`, body);

async function recordedOf(user, runId, agentId) {
  await user.belay(['export', runId, '--cast', agentId, '--out', 'played.cast']);
  const [, ...events] = user.file('played.cast').trim().split('\n');
  return events
    .map((line) => JSON.parse(line))
    .flatMap(([, code, text]) => (code === 'o' ? text : []))
    .join('');
}

describe('a runner that is killed', () => {
  const user = useInstallation({ shared: true });
  beforeAll(() => user.up(['--split']));
  beforeEach(() => readdirSync(user.cwd).forEach((name) => rmSync(join(user.cwd, name))));

  /** No runner does anything while `meanwhile` runs. Resolves once the next one serves. */
  async function withoutRunner(meanwhile) {
    await freeze(user.server.pids.runner);
    await meanwhile?.();
    await user.kill('runner');
    await until('the next runner', async () => (await user.api('/api/runners')).length === 1);
  }

  it('leaves an open prompt under its id, on its screen, and settles a write in flight from the ledger', async () => {
    const runId = await user.script(
      `printf '\\033[?1049h\\033[5;9HBanner'; seq 9000 | sed 's/.*/\\x1b[9;1Hstep &/'; sleep 1.2; ${ASK}`,
    );
    const { id } = await user.prompt(runId);
    const screenNow = async () => (await user.api(`/api/prompts/${id}`)).screen;
    const screen = await screenNow();
    expect(screen).toMatch(/Banner[^]*step 9000\nDeploy/);
    let lost;
    await withoutRunner(() => {
      lost = answer(user, id, { decision: 'allow' });
      return until('the decision', async () => (await user.events(runId, 'DecisionMade'))[0]);
    });
    expect((await lost).error.code).toBe('delivery_uncertain');
    await user.agent(runId, ({ frozen }) => !frozen);
    expect([user.file('read'), await screenNow()]).toEqual(['', screen]);

    expect(await answer(user, id, { decision: 'deny' })).toMatchObject({ outcome: 'applied' });
    await withoutRunner();
    await user.json('end', runId);
    const events = await user.ended(runId);
    expect([user.file('read'), typesOf(events).filter((type) => /PromptDetected|Lost|Runner/.test(type))]).toEqual([
      'n\n',
      ['PromptDetected', 'RunnerReplaced', 'RunnerReplaced'],
    ]);
  });

  it('leaves no line that was begun and not entered in front of the next answer', async () => {
    const runId = await user.script(`echo ready; ${awaitFile('go')}; echo; ${ASK}`);
    const terminal = inTerminal(user, ['attach', 'bash', '--run', runId]);
    await terminal.shows('ready');
    terminal.type('yes');
    await terminal.shows('yes');
    terminal.type('\x1d');
    await terminal.exited;
    await withoutRunner();
    user.write('go');
    expect(await answer(user, (await user.prompt(runId)).id, { decision: 'deny' })).toMatchObject({
      outcome: 'applied',
    });
    expect(await until('the answer', () => user.file('read'))).toBe('n\n');
    await user.json('end', runId);
  });

  it('keeps a held call waiting, and has one that came meanwhile wait to be judged', async () => {
    const steps = ['touch careful', { waitFor: 'go' }, ['true', 'rm careful']];
    const runId = await user.start(fakeClaude(user, steps), user.config({ policies: { rules: RULES } }));
    const { id } = await user.prompt(runId);
    await withoutRunner();
    expect([user.file('careful'), user.file('denials')]).toEqual([undefined, undefined]);
    expect(await answer(user, id, { decision: 'allow' })).toMatchObject({ outcome: 'applied' });
    await until('its end', async () => (await user.events(runId, 'ActionEnded'))[0]);

    const hooks = () => readdirSync('/proc').filter((pid) => commandOf(pid).includes(`${user.data}/runner/launches`));
    await withoutRunner(() => {
      user.write('go');
      return until('both hooks', () => hooks().filter((pid) => commandOf(pid).includes('callback.bash')).length >= 2);
    });
    const events = await user.ended(runId);
    expect([user.file('careful'), user.file('denials')]).toEqual(['', expect.stringContaining('no-removal')]);
    const outcomes = events.flatMap(({ type, data }) => (type === 'ActionEnded' ? data.outcome : []));
    expect(outcomes.sort()).toEqual(['not_run', 'succeeded', 'succeeded']);
  });

  it('loses no byte of a flood for its caller or its recording', async () => {
    const script = `echo $$ > pid; n=0; until [ -e go ]; do seq $((n + 1)) $((n += 20000)); sleep 0.05; done; echo $n > count; exit 7`;
    const job = user.spawn(['run', '--name', 'flood', '--', 'bash', '-c', script]);
    await pidOf(user);
    const { runId } = (await user.api('/api/agents')).find(({ agentId }) => agentId === 'flood');
    const killInFlood = async () => {
      const before = job.stdout.length;
      await until('more output', () => job.stdout.length > before + 300_000);
      await user.kill('runner');
    };
    await killInFlood();
    await killInFlood();
    user.write('go');
    expect(await job.exited).toBe(7);
    const all = Array.from({ length: Number(user.file('count')) }, (_, at) => at + 1).join('\n');
    await until('the last output', () => job.stdout.trim().endsWith(user.file('count').trim()));
    expect(job.stdout.trim() === all).toBe(true);
    expect((await recordedOf(user, runId, 'flood')).replaceAll('\r', '').trim() === all).toBe(true);
    expect((await user.json('verify', runId)).items).toMatchObject([{ ok: true }]);
  });

  it('reports an exit and its last words that no runner saw, and still hides a secret that was typed before', async () => {
    const script = `echo $$ > pid; read -r -s -p "Password: " word; ${awaitFile('go')}; echo "was $word, $API_TOKEN"; exit 5`;
    const env = { ...user.env, API_TOKEN: 'variable-7f3a9c' };
    const runId = await user.start(['bash', '-c', script], [], { env });
    await answer(user, (await user.prompt(runId)).id, { text: 'typed-4b1d77' });
    const pid = await pidOf(user);
    await withoutRunner(() => (user.write('go'), until('the exit', () => !isAlive(pid))));
    expect((await user.ended(runId)).at(-2).data).toMatchObject({ exitCode: 5, signal: null });
    expect(await recordedOf(user, runId, 'bash')).toContain('was [REDACTED], [REDACTED]');
    const files = readdirSync(user.data, { recursive: true }).map((name) => join(user.data, name));
    const stored = files.filter((file) => statSync(file).isFile()).map((file) => readFileSync(file, 'latin1'));
    expect(stored.join('')).not.toMatch(/variable-7f3a9c|typed-4b1d77/);
  });

  it("goes on with a plan's task, and passes on all of its output", async () => {
    const tasks = [
      {
        id: 'first',
        shell: `echo before; echo $$ > ${user.cwd}/pid; ${awaitFile(`${user.cwd}/go`)}; echo after`,
        grants: ['read'],
      },
      { id: 'second', shell: `cp "$PLAN_OUTPUTS/first.txt" ${user.cwd}/seen`, depends_on: ['first'], grants: ['read'] },
    ];
    user.write('plan.yaml', JSON.stringify({ name: 'two', tasks }));
    const { items } = await user.json('plan', 'run', 'plan.yaml', '--yes', '--detach');
    expect(items).toMatchObject([{ runId: expect.any(String) }]);
    await pidOf(user);
    await withoutRunner();
    user.write('go');
    expect((await user.ended(items[0].runId)).at(-1).data.plan).toBe('completed');
    expect(user.file('seen')).toBe('before\nafter\n');
  });

  it('is not needed to end the agents of a keeper that dies, and the next agent gets a new keeper', async () => {
    const runId = await user.script('trap "" HUP; echo $$ > pid; exec sleep 600');
    const pid = await pidOf(user);
    process.kill(user.keeperPid, 'SIGKILL');
    const events = await user.ended(runId);
    expect(events.find(({ type }) => type === 'TerminalFailed').data.code).toBe('keeper_lost');
    expect([isAlive(pid), events.at(-2).data.exitCode]).toEqual([false, null]);

    const next = await user.script(ASK);
    const { id } = await user.prompt(next);
    await withoutRunner();
    expect(await answer(user, id, { decision: 'allow' })).toMatchObject({ outcome: 'applied' });
  });
});

function commandOf(pid) {
  try {
    return readFileSync(`/proc/${pid}/cmdline`, 'utf8');
  } catch {
    return '';
  }
}

describe('a whole server', () => {
  const user = useInstallation();

  it.each([[[]], [['--split']]])(
    '%j keeps its agents through a restart and a kill, and ends them on SIGTERM',
    async (shape) => {
      const flags = [...shape, ...user.config({ agents: [{ id: 'asker', shell: ASK }] })];
      const { runId, child, exited, url } = await user.up(flags);
      const [{ id }, pid] = [await user.prompt(runId), await pidOf(user)];
      expect((await user.json('up', '--restart')).items).toEqual([{ url, pid: child.pid }]);
      expect((await user.prompt(runId)).id).toBe(id);

      child.kill('SIGKILL');
      await exited;
      await until(
        'its services to leave',
        () => !readdirSync('/proc').some((each) => commandOf(each).includes(`--data\0${user.data}`)),
      );
      const next = await user.up(flags);
      expect([next.runId, (await user.api('/api/agents')).length]).toEqual([undefined, 1]);
      expect(await answer(user, id, { decision: 'allow' })).toMatchObject({ outcome: 'applied' });
      expect([await until('the answer', () => user.file('read')), await pidOf(user)]).toEqual(['y\n', pid]);

      next.child.kill('SIGTERM');
      await next.exited;
      expect((await user.events(runId)).at(-1).data.reason).toBe('runner_shutdown');
      await until('the agent and the keeper to leave', () => ![pid, user.keeperPid].some(isAlive));
    },
  );

  it('is not restarted into a config that it could not read', async () => {
    const flags = user.config({});
    const { child } = await user.up(flags);
    const addressNow = () => readFileSync(join(user.data, 'servers/main.json'), 'utf8');
    const address = addressNow();
    writeFileSync(flags[1], 'polices: {}');
    expect(await user.belay(['up', '--restart'])).toMatchObject({ code: 2, stderr: expect.stringMatching(/polices/) });
    rmSync(flags[1]);
    expect((await user.belay(['up', '--restart'])).stderr).toMatch(/no such file/);
    expect([addressNow(), child.exitCode, await user.api('/api/agents')]).toEqual([address, null, []]);
  });

  it('that was started on demand is started again by the terminal that is attached to it', async () => {
    const terminal = inTerminal(user, [
      'run',
      '--',
      'bash',
      '-c',
      `echo before; ${awaitFile('go')}; echo after; exit 3`,
    ]);
    await terminal.shows('before');
    process.kill(JSON.parse(readFileSync(join(user.data, 'servers/main.json'), 'utf8')).pid, 'SIGKILL');
    user.write('go');
    expect(await terminal.exited).toBe(3);
    await terminal.shows('after');
    expect(terminal.text().match(/before|after/g)).toEqual(['before', 'after']);
  });

  it('that serves one job has no keeper, so its agent is lost with it', async () => {
    const job = user.spawn(['run', '--', 'bash', '-c', 'echo $PPID > parent; echo $$ > pid; exec sleep 600']);
    const pid = await pidOf(user);
    expect(Number(user.file('parent'))).toBe(job.child.pid);
    job.child.kill('SIGKILL');
    await until('the agent to be hung up on', () => !isAlive(pid));
    expect(readdirSync(join(user.data, 'servers')).join()).not.toContain('keeper');
  });
});
