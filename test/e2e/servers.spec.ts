import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { connect } from '@nats-io/transport-node';
import { isAlive, SHAPES, until, useInstallation } from '../support/belay.js';
import { startNatsServer } from '../support/nats-server.js';

const ASK = 'read -r -p "Go on? [y/N] " answer; echo "$answer" > "answer$1"';
const user = useInstallation();
const serverPid = () => JSON.parse(readFileSync(join(user.data, 'servers', 'main.json'), 'utf8')).pid;

describe('with no server up', () => {
  it('detached runs share one that starts in the background, and leaves when the last has ended', async () => {
    const runs = await Promise.all([1, 2].map((number) => user.start(['bash', '-c', ASK, 'bash', `${number}`])));
    const pid = serverPid();
    for (const runId of runs) await user.json('allow', (await user.prompt(runId)).id);
    await until('the server to leave', () => !isAlive(pid));
    expect([user.file('answer1'), user.file('answer2')]).toEqual(['y\n', 'y\n']);
    expect((await user.json('runs')).items.map(({ status }) => status)).toEqual(['ended', 'ended']);
    expect((await user.json('status', 'last')).items).toMatchObject([{ status: 'exited', exitCode: 0 }]);
    expect(await user.json('prompts')).toMatchObject({ code: 0, items: [] });
  });

  it("one that starts in the background has the caller's journal, and no config that the caller has not", async () => {
    mkdirSync(join(user.root, '.config', 'belay'), { recursive: true });
    writeFileSync(join(user.root, '.config', 'belay', 'config.yaml'), 'not: for this caller');
    const env = { ...user.env, BELAY_JOURNAL: 'own.sqlite', XDG_CONFIG_HOME: join(user.root, 'empty') };
    const runId = await user.start(['true'], [], { env });
    expect((await user.belay(['runs', '--json'], { env })).items).toMatchObject([{ runId }]);
  });

  it('the demo names commands that work in a clone', async () => {
    const demo = user.spawn(['demo']);
    await until('the hint', () => demo.stderr.includes('allow ID'));
    expect(demo.stderr).toContain('`npm start -- allow ID`');
    await user.json('deny', await until('the prompt', () => /belay allow (?!ID)(\S+)/.exec(demo.stderr)?.[1]));
    expect(await demo.exited).toBe(0);
  });

  it('jobs with no terminal serve themselves, share the folder, and say where they can be answered', async () => {
    const jobs = [1, 2].map((number) => user.spawn(['run', '--', 'bash', '-c', ASK, 'bash', `${number}`]));
    for (const { child } of jobs) child.stdin.end();
    const ids = await Promise.all(
      jobs.map((job) => until('the hint', () => /belay allow (\S+)/.exec(job.stderr)?.[1])),
    );
    expect((await user.json('prompts')).items.map(({ id }) => id).sort()).toEqual(ids.toSorted());
    await user.json('deny', ids[1]);
    await user.json('allow', ids[0]);
    expect(await Promise.all(jobs.map(({ exited }) => exited))).toEqual([0, 0]);
    expect([user.file('answer1'), user.file('answer2')]).toEqual(['y\n', 'n\n']);
  });

  it('a job that is suspended keeps nobody from answering another, and one that is killed has its run ended by the next', async () => {
    const jobs = [];
    for (const number of [1, 2]) {
      const job = user.spawn(['run', '--', 'bash', '-c', ASK, 'bash', `${number}`]);
      jobs.push({ ...job, id: await until('the hint', () => /belay allow (\S+)/.exec(job.stderr)?.[1]) });
    }
    jobs[0].child.kill('SIGSTOP');
    expect((await user.json('allow', jobs[1].id)).items).toMatchObject([{ outcome: 'applied' }]);
    jobs[0].child.kill('SIGKILL');
    await Promise.all(jobs.map(({ exited }) => exited));
    await user.up();
    expect((await user.json('runs')).items.map(({ endReason }) => endReason)).toEqual(['completed', 'runner_lost']);
  });

  it('an address whose pid now belongs to another process is not taken for a server, and a run leaves no child behind', async () => {
    mkdirSync(join(user.data, 'servers'), { recursive: true });
    const address = { slot: 'main', url: 'http://127.0.0.1:1', pid: process.pid, identity: 'of an earlier process' };
    writeFileSync(join(user.data, 'servers', 'main.json'), JSON.stringify(address));
    const { code } = await user.belay([
      'run',
      '--',
      'bash',
      '-c',
      'nohup sleep 600 > /dev/null & echo $! > pid; sleep 0.2; exit 6',
    ]);
    rmSync(join(user.data, 'servers', 'main.json'));
    expect([code, isAlive(Number(user.file('pid')))]).toEqual([6, false]);
  });

  it('a job fails when a prompt waits longer than its timeout', async () => {
    const { code, stderr } = await user.belay(['run', '--prompt-timeout', '200ms', '--', 'bash', '-c', ASK]);
    expect([code, user.file('answer')]).toEqual([1, undefined]);
    expect(stderr).toContain('prompt_timeout');
  });

  it('a job that is cancelled ends its agent and its run', async () => {
    const job = user.spawn(['run', '--', 'bash', '-c', 'echo $$ > pid; echo ready; sleep 600']);
    await until('the agent', () => job.stdout.includes('ready'));
    job.child.kill('SIGTERM');
    expect(await job.exited).toBe(143);
    expect(isAlive(Number(user.file('pid')))).toBe(false);
    expect((await user.json('runs')).items).toMatchObject([{ status: 'ended' }]);
  });
});

it('ends as lost what a server that was killed with its keeper had left open', async () => {
  const first = await user.up();
  const runId = await user.script(ASK);
  await user.prompt(runId);
  await user.killWithKeeper(first.child.pid);
  await first.exited;
  expect((await user.belay(['status'])).stderr).toMatch(new RegExp(`^belay: No server.*not ended: ${runId}`));
  await user.up();
  expect((await user.ended(runId)).at(-1).data.reason).toBe('runner_lost');
  expect((await user.json('status', runId)).items).toMatchObject([{ status: 'lost', exitCode: null }]);
  expect(await user.prompts(runId)).toEqual([]);
});

describe.each(SHAPES)('belay up, $shape', ({ flags }) => {
  it("starts the config's agents as one run, and on SIGTERM gives each one signal and a moment to finish", async () => {
    const shell =
      'trap "echo term >> $NAME; sleep 0.3; echo done >> $NAME; exit" TERM; echo ready > $NAME; while :; do sleep 0.05; done';
    const names = Array.from({ length: 12 }, (_, index) => `agent${index}`);
    const agents = names.map((id) => ({ id, shell, env: { NAME: id } }));
    const { runId, child, exited, pids = {} } = await user.up([...flags, ...user.config({ agents })]);
    expect((await user.json('status', runId)).items.map(({ agentId }) => agentId)).toEqual(names);
    await until('the agents', () => names.every((name) => user.file(name)));

    child.kill('SIGTERM');
    expect(await exited).toBe(0);
    expect(new Set(names.map((name) => user.file(name)))).toEqual(new Set(['ready\nterm\ndone\n']));
    expect((await user.events(runId)).at(-1)).toMatchObject({ type: 'RunEnded', data: { reason: 'runner_shutdown' } });
    expect(Object.values(pids).filter(isAlive)).toEqual([]);
  });
});

describe('belay up --split', () => {
  it('runs each service as a child of its own, and keeps the data folder private', async () => {
    const { pids, child } = await user.up(['--split']);
    await user.prompt(await user.script(ASK));
    for (const service of ['runner', 'supervisor', 'projector', 'gateway']) {
      expect(readFileSync(`/proc/${pids[service]}/cmdline`, 'utf8').split('\0')).toContain(service);
      expect(readFileSync(`/proc/${pids[service]}/status`, 'utf8')).toContain(`PPid:\t${child.pid}\n`);
    }
    const paths = ['', ...readdirSync(user.data, { recursive: true })];
    expect(paths.filter((path) => statSync(join(user.data, path)).mode & 0o077)).toEqual([]);
  });

  it('gives out a NATS user that can neither command nor overhear the services', async () => {
    const { host, username, password } = new URL((await user.up(['--split'])).natsUrl);
    const nats = await connect({ servers: host, user: username, pass: password });
    await expect(nats.request('belay.private.supervisor.command', '{}')).rejects.toThrow(/permissions violation/i);
    await expect(nats.subscribe('belay.private.>')[Symbol.asyncIterator]().next()).rejects.toThrow(
      /permissions violation/i,
    );
    await nats.close();
  });

  it('leaves no service behind when it is killed', async () => {
    const { pids, child } = await user.up(['--split']);
    child.kill('SIGKILL');
    await until('the services to leave', () => ![...Object.values(pids), user.keeperPid].some(isAlive));
    expect(existsSync(`/proc/${child.pid}/fd/0`)).toBe(false);
  });
});

it('serves from four services that were started by hand, in any order, over a NATS server of your own', async () => {
  const nats = await startNatsServer();
  try {
    const services = ['gateway', 'projector', 'runner', 'supervisor'].map((name) =>
      user.spawn([
        name,
        '--json',
        '--nats',
        nats.url,
        '--prefix',
        'team.belay',
        ...(name === 'gateway' ? ['--port', '0'] : []),
      ]),
    );
    await until('the services', () => services.every(({ stdout }) => stdout));
    const runId = await user.script(ASK);
    await user.json('allow', (await user.prompt(runId)).id);
    await user.ended(runId);
    expect(user.file('answer')).toBe('y\n');
    const second = ['up', '--json', '--port', '0', '--nats', nats.url, '--prefix', 'team.belay', '--data', 'other'];
    expect((await user.belay(second)).error).toBe('prefix_in_use');
  } finally {
    await nats.stop();
  }
});
