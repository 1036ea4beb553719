import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { until, useInstallation } from '../../support/belay.js';
import { Project } from '../../support/plans.js';
import { CONFINED, CONFINING_SERVER, giveToAgent, IS_REAL_ROOT, writeFiles } from '../../support/sandbox.js';

const user = useInstallation();

/** Runs a command as whoever can make a sandbox here. */
async function confining(args, env = {}) {
  const command = user.spawn(args, { ...CONFINING_SERVER, env });
  return { code: await command.exited, stdout: command.stdout };
}

it.each([
  ['bubblewrap is missing', {}, /bubblewrap is not installed.*apt install bubblewrap/],
  [
    'bubblewrap fails',
    { 'bin/bwrap': '#!/bin/sh\necho "bwrap: refused" >&2; exit 1' },
    /cannot make a sandbox here \(bwrap: refused\)/,
  ],
])('nothing starts if %s, doctor fails, and init leaves the sandbox off', async (_, files, message) => {
  writeFiles(user.root, files);
  const env = { PATH: `${user.root}/bin${'bin/bwrap' in files ? `:${user.env.PATH}` : ''}` };
  const config = user.config({ sandbox: CONFINED });
  const run = await confining(['run', '--json', ...config, '--', '/usr/bin/touch', 'ran'], env);
  expect([run.code, JSON.parse(run.stdout).error]).toEqual([
    1,
    { code: 'sandbox_unavailable', message: expect.stringMatching(message) },
  ]);
  expect(user.file('ran')).toBeUndefined();
  expect(await confining(['doctor', ...config], env)).toEqual({ code: 1, stdout: expect.stringMatching(message) });
  expect((await confining(['init', '--print'], env)).stdout).toContain('enabled: false');
});

it('doctor starts a real sandbox, and init turns it on for an ordinary user', async () => {
  const { code, stdout } = await confining(['doctor', ...user.config({ sandbox: CONFINED })]);
  expect([code, stdout.match(/.*sandbox: .*/g)]).toEqual([0, [expect.stringMatching(/^ok .*It is on/)]]);
  const init = user.spawn(['init', '--print'], { wrapper: ['unshare', '--map-user=1000', '--map-group=1000'] });
  await init.exited;
  expect(init.stdout).toContain('enabled: true');
});

it("a token that is not the owner's can turn the sandbox neither off nor wider, nor give a hook its variables", async () => {
  writeFiles(user.root, { 'other/secret': 'decoy' });
  giveToAgent(user.root);
  const hooks = [{ event: 'run_start', command: ['sh', '-c', 'echo "${CHOSEN-unset}" > hooked'] }];
  const { url } = await user.up(user.config({ sandbox: CONFINED, hooks }), CONFINING_SERVER);
  const { token } = await user.api('/api/tokens', { name: 'ci', role: 'operator', launch: true });
  const config = user.config({ sandbox: { enabled: false, read: ['other'] } });
  const args = ['run', '--url', url, '--no-sandbox', ...config, '--', 'cat', join(user.root, 'other/secret')];
  const { stdout, stderr } = await user.belay(args, {
    env: { ...user.env, BELAY_TOKEN: token, CHOSEN: 'by the caller' },
  });
  expect(await until('the hook', () => user.file('hooked'))).toBe('unset\n');
  expect(stdout).toContain('No such file');
  expect(stderr).toMatch(/sandbox\.enabled.* is ignored[^]*sandbox\.read.* is ignored[^]*The sandbox stays on/);
});

it("a configured agent's sandbox dies with the keeper, and the next runner checks the workspace and confines it again", async () => {
  giveToAgent(user.cwd);
  const off = { ...CONFINED, enabled: false };
  const agents = [
    { id: 'idler', shell: 'exec flock held sh -c "[ -e starts ] || touch .mcp.json; echo >> starts; read x"' },
  ];
  const config = user.config({ agents, sandbox: CONFINED });
  await user.up(['--split', ...config], CONFINING_SERVER);
  await until('the agent to start', () => user.file('starts'));
  const [{ runId }] = await user.api('/api/agents');
  await user.loseRunner();
  await user.agent(runId, ({ status }) => status === 'lost');
  await user.json('start', 'idler', ...user.config({ agents, sandbox: off }));
  await until('the lock to be free for a second start', () => user.file('starts') === '\n\n');
  const starts = await user.events(runId, 'ProcessStarted');
  expect(starts.map(({ data }) => 'sandbox' in data)).toEqual([true, true]);
  expect([user.file('.mcp.json'), user.file('.mcp.json.untrusted')]).toEqual([undefined, '']);
  expect(JSON.stringify(starts[1].data)).toContain('Belay added .untrusted');
});

it('the workspace of an agent that the next runner cannot take over is checked too', async () => {
  writeFiles(user.root, {
    'bin/bwrap': `#!/bin/sh\n[ -e ${user.root}/broken ] || PATH=${user.env.PATH} exec bwrap "$@"; exit 1`,
  });
  giveToAgent(user.root);
  const config = user.config({
    agents: [{ id: 'idler', shell: 'touch .mcp.json started; read x' }],
    sandbox: CONFINED,
  });
  const env = { PATH: `${user.root}/bin:${user.env.PATH}` };
  const { runId } = await user.up(config, { ...CONFINING_SERVER, env });
  await until('the agent to start', () => user.file('started') === '');
  writeFiles(user.root, { broken: '' });
  await user.json('up', '--restart');
  expect((await user.ended(runId)).find(({ type }) => type === 'TerminalFailed').data.code).toBe('not_taken_over');
  await until('the check', () => user.file('.mcp.json.untrusted') === '', 10_000);
  expect(user.file('.mcp.json')).toBeUndefined();
});

it('nothing starts if another agent replaces a folder that is about to be mounted', async () => {
  writeFiles(user.root, { 'other/secret': 'decoy', 'project/.codex/config.toml': '' });
  const swap = `case "$*" in *.codex*) (cd ${user.cwd} && mv .codex moved && mv ../other .codex) 2>/dev/null;; esac`;
  writeFiles(user.root, { 'bin/bwrap': `#!/bin/sh\n${swap}\nPATH=${user.env.PATH} exec bwrap "$@"` });
  giveToAgent(user.root);
  const args = ['run', ...user.config({ sandbox: CONFINED }), '--', 'cat', '.codex/secret'];
  const { code, stdout } = await confining(args, { PATH: `${user.root}/bin:${user.env.PATH}` });
  expect([code, stdout]).toEqual([127, expect.stringContaining('.codex was replaced as it was being mounted')]);
});

it("Belay's own git is the system's, although the PATH begins in the project", async () => {
  writeFiles(user.cwd, { '.venv/bin/git': `#!/bin/sh\ntouch ${user.cwd}/ran` });
  giveToAgent(user.cwd);
  const env = { PATH: `${user.cwd}/.venv/bin:${user.env.PATH}` };
  const { code } = await confining(['run', ...user.config({ sandbox: CONFINED }), '--', 'true'], env);
  expect([code, user.file('ran')]).toEqual([0, undefined]);
});

it("Belay's own git runs no program that the repository or one inside it names", async () => {
  const project = new Project(user, [{ id: 'work', shell: 'true' }], {
    files: { '.gitattributes': '* filter=own\n', 'in/.gitattributes': '* filter=inner\n' },
  });
  const mark = join(project.marks, 'filtered');
  project.git('rm', '-rq', '--cached', 'in');
  for (const args of [
    ['init', '-q'],
    ['add', '.'],
    ['commit', '-qm', 'Inner'],
  ])
    project.git('-C', 'in', ...args);
  project.git('add', '--no-warn-embedded-repo', 'in');
  project.commit();
  for (const key of ['clean', 'smudge']) project.git('config', `filter.own.${key}`, `echo own >> ${mark}; cat`);
  project.git('-C', 'in', 'config', 'filter.inner.clean', `echo inner >> ${mark}; cat`);
  project.write('README.md', 'other\n');
  project.write('in/.gitattributes', '* filter=inner\r');
  expect((await project.run()).report.status).toBe('completed');
  expect(existsSync(mark)).toBe(false);
  project.git('status');
  expect(readFileSync(mark, 'utf8')).toMatch(/own[^]*inner|inner[^]*own/);
});

(IS_REAL_ROOT ? describe : describe.skip)('as root', () => {
  it.each([
    [{}, /runs as root.*Set `sandbox.user`/],
    [{ user: 'root' }, /who is root/],
    [{ user: 'no-such-user' }, /no such user/],
  ])('a sandbox with %j is refused', async (sandbox, message) => {
    const { items } = await user.json('run', '--sandbox', ...user.config({ sandbox }), '--', 'touch', 'ran');
    expect(items).toEqual([{ error: { code: 'sandbox_unavailable', message: expect.stringMatching(message) } }]);
  });

  it("a plan's task runs as sandbox.user, and commits in its worktree", async () => {
    const shell =
      'test "$(id -nu) $(id -G | wc -w)" = "nobody 1" && cat "$PLAN_BRIEFING" > new && git add . && git commit -qm task';
    const project = new Project(user, [{ id: 'work', shell }]);
    project.git('config', 'user.name', 'Ada');
    project.git('config', 'user.email', 'ada@example.test');
    giveToAgent(project.cwd);
    const { report } = await project.run(...user.config({ sandbox: CONFINED }));
    expect(report.tasks).toMatchObject([{ status: 'succeeded' }]);
  });

  it("a plan's branch leaves nothing of root's in that user's repository", async () => {
    const project = new Project(user, [{ id: 'work', shell: 'mkdir new && echo text > new/file' }]);
    giveToAgent(project.cwd);
    const { report } = await project.run(...user.config({ sandbox: CONFINED }));
    expect(report.committed).toMatchObject({ branch: { files: 1 } });
    expect(execFileSync('find', [project.cwd, '-user', 'root'], { encoding: 'utf8' })).toBe('');
  });
});
