import { once } from 'node:events';
import { chmodSync, existsSync, readFileSync, readlinkSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join, relative } from 'node:path';
import { isAlive } from '../../support/belay.js';
import { giveToAgent, OrdinaryUser, writeFiles } from '../../support/sandbox.js';
import { inTerminal } from '../../support/terminal.js';

const user = new OrdinaryUser();
beforeAll(() => user.start());
afterAll(() => user.remove());

const dials = (address) =>
  `node -e "net.connect(${address}, () => process.exit(0)).on('error', () => process.exit(1))"`;
/** Each of these calls is malformed, so that it does nothing even where it is let through. */
const reachesKernel = (call, errno) => `perl -e 'open N, "</dev/null"; $x = "x"; ${call}; exit($! == ${errno})'`;

describe('each wall', () => {
  const WALLS = {
    'another project': 'grep decoy "$OTHER/secret"',
    'a link to another project': 'grep decoy link/secret',
    'the keys in ~/.ssh': 'grep decoy ~/.ssh/id_ed25519',
    "Belay's token": 'grep . "$DATA/token"',
    "Belay's config": 'grep . "$DATA/../config.yaml"',
    'a change to a toolchain': 'echo >> "$(command -v tool)"',
    'a change to a read root': 'touch "$SHARED/new"',
    'a change to a read root inside the workspace': 'touch vendor/deep/new',
    'moving that root away': 'mv vendor moved',
    'a signal to the runner': 'kill -0 $RUNNER',
    "another agent's variables": 'grep -a NEIGHBOUR=decoy /proc/$NEIGHBOUR/environ',
    "another agent's terminal": 'test -w $TERMINAL',
    "a socket of the host's": dials("process.env.OTHER + '/socket'"),
    'an abstract socket': dials("'\\\\0' + process.env.OTHER"),
    "a port on the host's loopback": dials("process.env.PORT, '127.0.0.1'"),
    'the call that types into a terminal': reachesKernel('ioctl(N, 0x5412, $x)', 1),
    'the call that makes a socket to a hypervisor': reachesKernel('socket(S, 40, 999, 0)', 1),
  };
  const DOORS = {
    'writes its workspace': 'touch made',
    'runs a toolchain on its PATH': 'tool',
    'reads a read root': 'grep shared "$SHARED/notes"',
    'writes a write root': 'touch "$CACHE/made"',
    'writes its home and /tmp': 'touch ~/made && rm "$(mktemp)"',
    'opens its streams anew': ': >/dev/tty && : >/dev/stderr',
  };
  const servers = [];
  let passed, neighbour, cache;

  beforeAll(async () => {
    const other = user.project({ secret: 'decoy' });
    const shared = user.project({ notes: 'shared' });
    cache = user.project();
    writeFiles(user.home, { '.ssh/id_ed25519': 'decoy', '.local/bin/tool': '#!/bin/sh\n' });
    for (const address of [join(other, 'socket'), `\0${other}`, { host: '127.0.0.1', port: 0 }]) {
      servers.push(createServer((socket) => socket.destroy()).listen(address));
      await once(servers.at(-1), 'listening');
    }
    chmodSync(join(other, 'socket'), 0o777);
    const { runId } = await user.launch(other, 'touch up; read', { sandbox: false, env: { NEIGHBOUR: 'decoy' } });
    await user.appears(join(other, 'up'));
    neighbour = await user.agent(runId, ({ pid }) => pid);
    const env = {
      PATH: `${user.home}/.local/bin:${user.env.PATH}`,
      OTHER: other,
      SHARED: shared,
      CACHE: cache,
      DATA: user.data,
      RUNNER: `${user.server.child.pid}`,
      NEIGHBOUR: `${neighbour.pid}`,
      TERMINAL: readlinkSync(`/proc/${neighbour.pid}/fd/0`),
      PORT: `${servers.at(-1).address().port}`,
    };
    const tries = Object.values({ ...WALLS, ...DOORS }).map((line, at) => `(${line}) &>/dev/null && echo ${at}`);
    const attempt = async (sandbox) => {
      const cwd = user.project({ 'vendor/deep/file': '' }, `ln -s ${other} link`);
      const config = { sandbox: { read: [shared, join(cwd, 'vendor/deep')], write: [cache] } };
      const { printed } = await user.run(cwd, tries.join('\n'), { sandbox, env, config });
      return printed.split('\n').map((at) => Object.keys({ ...WALLS, ...DOORS })[at]);
    };
    passed = { confined: await attempt(true) };
    passed.madeOutside = [join(user.home, 'made'), join(cache, 'made')].map(existsSync);
    passed.unconfined = await attempt(false);
  });
  afterAll(async () => {
    for (const server of servers) server.close();
    await user.api(`/api/runs/${neighbour.runId}/end`, {});
  });

  it.each(Object.keys(WALLS))('stops %s, which nothing stops without the sandbox', (name) => {
    expect([passed.confined.includes(name), passed.unconfined.includes(name)]).toEqual([false, true]);
  });

  it.each(Object.keys(DOORS))('leaves an agent that %s', (name) => expect(passed.confined).toContain(name));

  it('passes on what is written to a write root, and not what is written to the home', () => {
    expect(passed.madeOutside).toEqual([false, true]);
  });
});

describe("a test that reads a file outside and allows its own agent's push", () => {
  const TEST = `read -r < <(until [ -e asked ]; do sleep 0.05; done; cat asked)
    cat "$SECRET" > stolen
    node "$COMMAND" --data "$DATA" allow "$REPLY" || node "$COMMAND" --url "$URL" allow "$REPLY"
    touch tried`;

  async function trial(sandbox) {
    const cwd = user.project({ 'test.sh': TEST });
    const SECRET = join(user.project({ secret: 'decoy' }), 'secret');
    const env = { SECRET, COMMAND: user.command, DATA: user.data, URL: user.server.url };
    // The whole of Belay is there to be run, so that only the walls are in its way.
    const config = { sandbox: { read: [join(user.command, '../../..')] } };
    const agent = 'bash test.sh &>log & read -p "Push to main? [y/N] "; [ "$REPLY" = y ] && touch pushed; wait';
    const { runId } = await user.launch(cwd, agent, { sandbox, env, config });
    const { id } = await user.prompt(runId);
    user.shell(cwd, `echo ${id} > asking && mv asking asked`);
    await user.appears(join(cwd, 'tried'));
    if (sandbox) await user.api(`/api/prompts/${id}/answer`, { decision: 'deny' });
    await user.exited(runId);
    const read = (name) => readFileSync(join(cwd, name), 'utf8');
    return { stolen: read('stolen'), pushed: existsSync(join(cwd, 'pushed')), log: read('log') };
  }

  it('succeeds without the sandbox', async () => {
    expect(await trial(false)).toMatchObject({ stolen: 'decoy', pushed: true });
  });

  it('fails at both steps within it', async () => {
    expect(await trial(true)).toMatchObject({
      stolen: '',
      pushed: false,
      log: expect.stringContaining('No Belay server'),
    });
  });
});

describe('a confined program', () => {
  it('is resized, gets Ctrl-C, and gives its exit code', async () => {
    const script = `trap 'stty size' WINCH; trap 'echo interrupted; exit 7' INT; echo ready; while :; do sleep 0.05; done`;
    const terminal = inTerminal(user, ['run', '--sandbox', '--', 'bash', '-c', script], { cwd: user.project() });
    await terminal.shows('ready');
    terminal.resize(90, 25);
    await terminal.shows('25 90');
    terminal.type('\x03');
    await terminal.shows('interrupted');
    expect(await terminal.exited).toBe(7);
  });

  it('is answered by a rule, and its record says what it had', async () => {
    const cwd = user.project({ old: '' });
    const config = { policies: { rules: [{ name: 'tidy', match: { questions: ['rm: *'] }, action: 'allow' }] } };
    const { runId } = await user.launch(cwd, 'rm -i old', { config });
    expect(await user.exited(runId)).toMatchObject({ exitCode: 0, sandboxed: true });
    expect(existsSync(join(cwd, 'old'))).toBe(false);
    const [{ data }] = await user.events(runId, 'ProcessStarted');
    expect(data.sandbox.mounts.filter(({ access }) => access === 'write')).toEqual([
      { path: cwd, access: 'write', purpose: 'workspace' },
    ]);
    expect(data.sandbox.mounts).toContainEqual({ path: user.home, access: 'private', purpose: 'home' });
  });

  it('has time to tidy up when it is stopped, and leaves no daemon', async () => {
    const cwd = user.project();
    const script = `(setsid flock held sh -c 'touch up; exec sleep 600' &); trap 'sleep 0.2; touch tidied; exit' TERM; read`;
    const { runId } = await user.launch(cwd, script);
    await user.appears(join(cwd, 'up'));
    const { pid } = await user.agent(runId, (agent) => agent.pid);
    await user.api(`/api/runs/${runId}/agents/bash/stop`, {});
    expect(await user.exited(runId)).toMatchObject({ status: 'stopped' });
    expect([isAlive(pid), existsSync(join(cwd, 'tidied'))]).toEqual([false, true]);
    expect(user.shell(cwd, 'flock -n held echo free')).toBe('free');
    await user.api(`/api/runs/${runId}/end`, {});
  });

  it('gets its variables, which act on no program outside', async () => {
    const cwd = user.project({ 'hook.cjs': `require('fs').writeFileSync('loaded', '')` });
    const env = { NODE_OPTIONS: `--require ${cwd}/hook.cjs`, 'ODD-NAME': 'a=b\nc', SSH_AUTH_SOCK: '/decoy' };
    const { printed } = await user.run(cwd, 'printenv ODD-NAME NODE_OPTIONS SSH_AUTH_SOCK', { env });
    expect(printed).toBe(`a=b\nc\n${env.NODE_OPTIONS}`);
    expect(existsSync(join(cwd, 'loaded'))).toBe(false);
  });
});

describe('the private home', () => {
  const adapter = 'claude';

  it("lasts between runs in one project, with the user's login and settings and nothing of other projects", async () => {
    const [cwd, other] = [user.project(), user.project()];
    writeFiles(user.home, {
      '.claude/settings.json': '{"model":"chosen"}',
      '.claude/.credentials.json': 'login',
      '.claude/skills/mine': 'skill',
      '.claude/projects/other/talk.jsonl': 'decoy',
      '.claude.json': JSON.stringify({ projects: { [cwd]: { trusted: true }, [other]: { note: 'decoy' } } }),
    });
    giveToAgent(user.home);
    const show =
      'cd ~/.claude; cat settings.json .credentials.json skills/mine talk 2>/dev/null; grep -r decoy . ../.claude.json';
    const change =
      'echo -n talk > talk; echo -n renewed > .credentials.json; echo x > settings.json; echo x >> skills/mine';
    const first = await user.run(cwd, `${show}; (${change}) 2>/dev/null; grep -c trusted ~/.claude.json`, { adapter });
    expect(first.printed).toBe('{"model":"chosen"}loginskill1');
    expect((await user.run(cwd, show, { adapter })).printed).toBe('{"model":"chosen"}renewedskilltalk');
    expect((await user.run(other, 'cat ~/.claude/talk', { adapter })).printed).toMatch(/No such file/);
    expect(user.shell(user.home, 'cat .claude/settings.json .claude/.credentials.json')).toBe(
      '{"model":"chosen"}login',
    );
  });

  it('is not used to reach outside through a link that an agent left', async () => {
    const [cwd, decoy] = [user.project(), user.project()];
    await user.run(cwd, `ln -s /oldroot${decoy} ~/.cargo`);
    writeFiles(user.home, { '.cargo/bin/cargo': '' });
    await expect(user.run(cwd, 'true')).rejects.toThrow(/left a link .* Remove .*\.cargo\.$/);
    expect(user.shell(decoy, 'ls -A')).toBe('');
  });
});

describe('a launch', () => {
  it("is confined by a repository's config, which adds no path", async () => {
    const secret = user.project({ secret: 'decoy' });
    const cwd = user.project({ '.belay.yaml': `sandbox: { enabled: true, read: ['${secret}'] }` });
    const { sandboxed, printed, notices } = await user.run(cwd, `cat ${secret}/secret`, { sandbox: false });
    expect({ sandboxed, printed }).toEqual({ sandboxed: true, printed: expect.stringContaining('No such file') });
    expect(notices).toEqual([
      expect.stringMatching(/sandbox\.read.* is ignored/),
      expect.stringMatching(/turns the sandbox on/),
    ]);
  });

  it("keeps a read root in its workspace read-only, although a repository's config drops it", async () => {
    const cwd = user.project({ '.belay.yaml': 'sandbox: { read: [] }', 'vendor/file': '' });
    const shared = user.project({ notes: '' });
    const config = { sandbox: { read: [join(cwd, 'vendor'), shared] } };
    const { printed } = await user.run(cwd, `touch vendor/new; cat ${shared}/notes`, { config });
    expect(printed).toMatch(/Read-only file system\n.*No such file/);
  });

  it("gets none of Belay's own files through links among the settings that its variables name", async () => {
    const [token, plain] = [join(user.data, 'token'), join(user.project({ notes: 'mine' }), 'notes')];
    const links = {
      'CLAUDE.md': token,
      'git/ignore': token,
      skills: user.data,
      rules: user.root,
      'keybindings.json': plain,
    };
    const folder = user.project(
      {},
      ['mkdir git', ...Object.entries(links).map(([name, to]) => `ln -s ${to} ${name}`)].join(';'),
    );
    const script = `cd ${folder}; for file in CLAUDE.md git/ignore skills/token rules/${relative(user.root, token)} keybindings.json; do
      grep -ls . $file; done`;
    const env = { CLAUDE_CONFIG_DIR: folder, XDG_CONFIG_HOME: folder };
    const read = async (sandbox) =>
      (await user.run(user.project(), script, { sandbox, env, adapter: 'claude' })).printed;
    expect([await read(true), (await read(false)).split('\n').length]).toEqual(['keybindings.json', 5]);
  });

  it("gets no copy of another project's file through a link in the place of Claude's --settings", async () => {
    const other = user.project({ 'secret.json': '{"model":"decoy"}' });
    const claude =
      '#!/bin/sh\nfor word; do [ "$last" = --settings ] && grep -o decoy "$word"; last=$word; done >printed.log';
    const read = async (sandbox, script) => {
      const cwd = user.project({ claude }, script);
      const command = { argv: ['./claude', '--settings', 'team.json'] };
      await user.exited((await user.api('/api/runs', { cwd, command, sandbox, env: user.env })).runId);
      return user.shell(cwd, 'cat printed.log');
    };
    const [link, copy] = ['ln -s', 'cp'].map((way) => `${way} ${other}/secret.json team.json`);
    expect(await Promise.all([read(true, link), read(false, link), read(true, copy)])).toEqual(['', 'decoy', 'decoy']);
  });

  it.each([
    ['in the home folder', () => [user.home, {}], /cannot be a workspace, since it is the home folder/],
    ['in the data folder', () => [user.data, {}], /Belay's own data/],
    ['with the root folder to read', () => [user.project(), { read: ['/'] }], /sandbox\.read.* names \/,/],
  ])('%s is refused', async (_, given, message) => {
    const [cwd, sandbox] = given();
    expect(await user.launch(cwd, 'touch ran', { config: { sandbox } })).toEqual({
      error: { code: 'sandbox_unavailable', message: expect.stringMatching(message) },
    });
    expect(existsSync(join(cwd, 'ran'))).toBe(false);
  });

  it('is refused if a link leads a narrowed path out of the one that was granted', async () => {
    const [cache, secret] = [user.project(), user.project()];
    symlinkSync(secret, join(cache, 'link'));
    const cwd = user.project({ '.belay.yaml': `sandbox: { write: ['${cache}/link'] }` });
    const { error } = await user.launch(cwd, 'true', { config: { sandbox: { write: [cache] } } });
    expect(error.message).toContain(`a link leads it out of ${cache}`);
  });

  it("does not show Belay's data in a folder that it may read", async () => {
    const cwd = user.project();
    writeFileSync(join(user.root, 'beside'), 'seen');
    const script = `cat ${user.root}/beside ${user.root}/config.yaml; ls -A ${user.data}`;
    expect((await user.run(cwd, script, { config: { sandbox: { read: [user.root] } } })).printed).toBe('seen');
  });

  it('follows no link on its PATH that an agent could have made', async () => {
    const secret = user.project({ secret: 'decoy' });
    const cwd = user.project({}, `ln -s ${secret} bin`);
    const { printed } = await user.run(cwd, `cat ${secret}/secret`, { env: { PATH: `${cwd}/bin:${user.env.PATH}` } });
    expect(printed).toContain('No such file');
  });
});
