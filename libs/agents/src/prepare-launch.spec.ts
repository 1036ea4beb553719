import { execFile } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { VirtualClock } from '#terminal/recording/virtual-clock';
import { until } from '../../../test/support/belay.js';
import { prepareLaunch } from './prepare-launch.js';

let root, clock, requests, launches;
beforeEach(() => {
  root = mkdtempSync(join(tmpdir(), 'belay-launch-'));
  [clock, requests, launches] = [new VirtualClock(), new Set(), []];
});
afterEach(() => {
  for (const launch of launches) launch.close();
  rmSync(root, { recursive: true });
});

function write(path, content) {
  mkdirSync(dirname(join(root, path)), { recursive: true });
  writeFileSync(join(root, path), typeof content === 'string' ? content : JSON.stringify(content), { mode: 0o755 });
  return join(root, path);
}

async function prepare(adapter, argv = [adapter], env = {}) {
  const spec = { adapter, argv, cwd: root, env: { HOME: root, PATH: join(root, 'bin'), ...env } };
  const listener = { requested: (request) => requests.add(request), withdrawn: (request) => requests.delete(request) };
  launches.push(await prepareLaunch(spec, { clock, privateDir: join(root, 'private'), listener }));
  return launches.at(-1);
}

const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));
const settingsOf = ({ argv }) => readJson(argv[argv.indexOf('--settings') + 1]);
const firstRequest = () => until('a request', () => [...requests][0]);
const neverAsks = expect.stringContaining('without asking');
const BASH = { tool_name: 'Bash', tool_input: { command: 'touch a' } };

/** Runs a hook's command as an agent would, and resolves to what it printed. */
function runHook(command, payload, env = {}) {
  return new Promise((resolve) => {
    const hook = execFile('sh', ['-c', command], { env: { PATH: '/usr/bin:/bin', ...env } }, (_, stdout) =>
      resolve(stdout),
    );
    hook.stdin.on('error', () => undefined).end(JSON.stringify(payload));
  });
}

describe('a launch that never asks', () => {
  it.each([
    ['claude', ['--dangerously-skip-permissions'], {}],
    ['claude', ['--permission-mode=auto'], {}],
    ['codex', ['-a', 'never'], {}],
    ['codex', ['-c', 'sandbox_mode="danger-full-access"'], {}],
    ['gemini', ['-y'], {}],
    ['qwen', ['--approval-mode', 'auto-edit'], {}],
    ['opencode', ['--auto'], {}],
    ['opencode', [], { OPENCODE_PERMISSION: '{"bash":"allow"}' }],
    ['copilot', ['--allow-all-tools'], {}],
    ['aider', ['--yes-always'], {}],
    ['goose', [], { GOOSE_MODE: 'auto' }],
    ['interpreter', ['-y'], {}],
    ['zero', ['--auto', 'high'], {}],
  ])('is said of %s %j %j, and not of the bare program', async (agent, flags, env) => {
    expect((await prepare(agent, [agent, ...flags], env)).warnings).toContainEqual(neverAsks);
    expect((await prepare(agent)).warnings).not.toContainEqual(neverAsks);
  });
});

describe('the version', () => {
  it.each([
    ['2.1.358', []],
    ['9.0.0', [expect.stringContaining('Version 9.0.0 of claude is untested')]],
  ])('%s is read from where the agent is installed', async (version, warnings) => {
    write('pkg/package.json', { name: '@anthropic-ai/claude-code', version });
    expect((await prepare('claude', [write('pkg/bin/claude', '')])).warnings).toEqual(warnings);
  });

  it('is not claimed when it cannot be told', async () => {
    write('bin/claude', '');
    expect((await prepare('claude')).warnings).toEqual([expect.stringContaining('unknown')]);
  });
});

describe('a settings file', () => {
  const FILES = [
    ['gemini', '.gemini/settings.json', '"general": { "defaultApprovalMode": "auto_edit" }'],
    ['qwen', '.qwen/settings.json', '"tools": { "approvalMode": "yolo" }'],
    ['opencode', 'opencode.jsonc', '"permission": { "bash": "allow" }'],
  ];

  describe.each(FILES)('of %s', (agent, path, setting) => {
    it.each([
      ['comments', `// mine\n{ /* "a": { */ "url": "http://a//b/*", ${setting} } // end`],
      ['trailing commas', `{ "list": [1, 2,], ${setting}, }`],
      ['a byte order mark', `\uFEFF{ ${setting} }`],
      ['CRLF', `{\r\n  // mine\r\n  ${setting},\r\n}\r\n`],
    ])('is read with %s', async (_, text) => {
      write(path, text);
      expect((await prepare(agent)).warnings).toContainEqual(expect.stringMatching(/^Launched with .* without asking/));
    });
  });

  const broken = (setting) => [`{ ${setting}`, `{ ${setting} "a": 1 }`, `{ ${setting} } }`, `[{ ${setting} }]`];

  it.each(FILES.slice(0, 2))('of %s that is broken is not read in part', async (agent, path, setting) => {
    for (const text of broken(setting)) {
      write(path, text);
      expect((await prepare(agent)).argv).toEqual([agent, '--approval-mode=default']);
    }
  });

  it.each(broken('"permission": "deny"'))('of opencode is reported, and not overridden, as %s', async (text) => {
    write('opencode.json', text);
    const { warnings, env } = await prepare('opencode');
    expect(warnings[0]).toMatch(/^OpenCode's config could not be read, so OpenCode may act without asking\./);
    expect(env.OPENCODE_PERMISSION).toBeUndefined();
  });

  it('inherits nothing from a __proto__ key', async () => {
    write('opencode.json', '{ "__proto__": { "permission": "allow" } }');
    expect(JSON.parse((await prepare('opencode')).env.OPENCODE_PERMISSION).bash).toBe('ask');
  });
});

describe('claude', () => {
  const callbackUrl = (launch) => settingsOf(launch).hooks.PermissionRequest.at(-1).hooks[0].url;
  const post = (url, payload, signal?) => fetch(url, { method: 'POST', body: JSON.stringify(payload), signal });

  it('is made to ask, also behind a wrapper, unless the user chose a mode', async () => {
    const { argv } = await prepare('claude', ['npx', '-y', '@anthropic-ai/claude-code', 'fix it']);
    expect(argv).toEqual([
      'npx',
      '-y',
      '@anthropic-ai/claude-code',
      '--settings',
      expect.any(String),
      '--permission-mode',
      'manual',
      'fix it',
    ]);
    write('.claude/settings.json', { permissions: { defaultMode: 'plan' } });
    expect((await prepare('claude')).argv).not.toContain('--permission-mode');
  });

  it('gets no flags, and a warning, behind a script of another name', async () => {
    const launch = await prepare('claude', ['bash', '-c', 'exec claude']);
    expect(launch).toMatchObject({ argv: ['bash', '-c', 'exec claude'], channel: { kinds: [] } });
    expect(launch.warnings[0]).toContain('screen alone');
  });

  it("keeps the user's own settings file in force, with its paths where they were", async () => {
    const own = {
      model: 'mine',
      permissions: { deny: ['Read(/secret/**)', 'Read(//etc/**)'] },
      hooks: { Stop: ['mine'] },
    };
    const settings = settingsOf(await prepare('claude', ['claude', '--settings', write('conf/own.json', own)]));
    expect(settings).toMatchObject({
      ...own,
      permissions: { deny: [`Read(/${root}/conf/secret/**)`, 'Read(//etc/**)'] },
    });
  });

  it('has the URL for its callbacks only in a private file, which goes with the launch', async () => {
    const launch = await prepare('claude');
    const file = launch.argv[launch.argv.indexOf('--settings') + 1];
    const url = callbackUrl(launch);
    expect(statSync(file).mode & 0o077).toBe(0);
    expect(JSON.stringify([launch.argv, launch.env])).not.toContain(new URL(url).pathname);
    expect((await post(new URL('/guess', url), BASH)).status).toBe(404);
    launch.close();
    expect([existsSync(file), requests.size]).toEqual([false, 0]);
  });

  it('gets the decision in reply to its request, once', async () => {
    const reply = post(callbackUrl(await prepare('claude')), BASH);
    const request = await firstRequest();
    expect(request.question).toMatchObject({ kind: 'command', subject: 'touch a', exact: true });
    expect([await request.reply('deny', 1000), await request.reply('allow', 1000)]).toEqual(['all', 'none']);
    expect((await (await reply).json()).hookSpecificOutput.decision.behavior).toBe('deny');
  });

  it.each([
    ['', undefined],
    ['/lib', expect.stringMatching(/\/lib$/)],
  ])('says where a command runs once its shell has moved: %j', async (below, directory) => {
    post(callbackUrl(await prepare('claude')), { ...BASH, cwd: root + below }).catch(() => undefined);
    expect((await firstRequest()).question.directory).toEqual(directory);
  });

  it('withdraws a request by hanging up', async () => {
    const hangUp = new AbortController();
    post(callbackUrl(await prepare('claude')), BASH, hangUp.signal).catch(() => undefined);
    const request = await firstRequest();
    hangUp.abort();
    await until('the withdrawal', () => requests.size === 0);
    expect(await request.reply('allow', 1000)).toBe('none');
  });

  it.each([
    [{ tool_name: 'AskUserQuestion', tool_input: {} }, 200],
    [{ tool_name: 'Bash', tool_input: { command: 7 } }, 200],
    ['no object', 400],
  ])('gets no decision for %j', async (payload, status) => {
    const reply = await post(callbackUrl(await prepare('claude')), payload);
    expect([reply.status, requests.size]).toEqual([status, 0]);
    expect(await reply.text()).not.toContain('decision');
  });
});

describe('codex', () => {
  const hookOf = ({ argv }) => JSON.parse(/command=("(?:[^"\\]|\\.)*"),timeout/.exec(argv.join(' '))[1]);

  it('is handed over to its own dialog after two seconds, whose subject is still known', async () => {
    const printed = runHook(hookOf(await prepare('codex')), BASH);
    const held = await firstRequest();
    clock.advanceTo(2000);
    expect(await printed).toBe('{}');
    expect([...requests].map(({ question, reply }) => [question.subject, reply])).toEqual([['touch a', undefined]]);
    expect(await held.reply('allow', 1000)).toBe('none');
  });

  it('gets no decision when Belay is gone', async () => {
    const launch = await prepare('codex');
    const printed = runHook(hookOf(launch), BASH);
    await firstRequest();
    launch.close();
    expect(await printed).not.toContain('decision');
  });

  it('leaves a request to reach a host to its dialog, so that a rule for the command cannot allow it', async () => {
    const tool_input = { command: 'npm test', description: 'network-access example.com' };
    expect(await runHook(hookOf(await prepare('codex')), { tool_name: 'Bash', tool_input })).toBe('{}');
    expect(requests.size).toBe(0);
  });

  it('has every path of a patch judged', async () => {
    const command =
      '*** Begin Patch\n*** Update File: a\n*** Move to: /etc/b\n+*** Add File: text\n *** Delete File: ../c\n*** End Patch';
    void runHook(hookOf(await prepare('codex')), { tool_name: 'apply_patch', cwd: '/p', tool_input: { command } });
    expect((await firstRequest()).question).toMatchObject({ kind: 'edit', subject: '/p/a\n/etc/b\n/p/../c' });
  });
});

describe('gemini', () => {
  const extensions = () => readdirSync(join(root, '.gemini/extensions'));
  const NOTIFICATION = { notification_type: 'ToolPermission', details: { type: 'exec', command: 'touch a' } };

  it('is made to ask, except in a subcommand, which would refuse the flag', async () => {
    expect((await prepare('gemini')).argv).toEqual(['gemini', '--approval-mode=default']);
    expect((await prepare('gemini', ['gemini', 'mcp', 'list'])).argv).toEqual(['gemini', 'mcp', 'list']);
  });

  it('sends callbacks only from its own launch', async () => {
    const { env } = await prepare('gemini');
    const { command } = readJson(join(root, '.gemini/extensions', extensions()[0], 'hooks/hooks.json')).hooks
      .Notification[0].hooks[0];
    await runHook(command, NOTIFICATION);
    expect(requests.size).toBe(0);
    await runHook(command, NOTIFICATION, { ...env, PATH: '/usr/bin:/bin' });
    expect((await firstRequest()).question.subject).toBe('touch a');
  });

  it("removes its extension and a dead runner's, and no other", async () => {
    write('.gemini/extensions/belay-99999999-abcdef/gemini-extension.json', {});
    write('.gemini/extensions/mine/gemini-extension.json', {});
    (await prepare('gemini')).close();
    expect(extensions()).toEqual(['mine']);
  });
});

describe('opencode', () => {
  const added = async () => JSON.parse((await prepare('opencode')).env.OPENCODE_PERMISSION);

  it('is made to ask for what its config is silent on', async () => {
    write('.config/opencode/opencode.jsonc', '{ // mine\n "mcp": { "notes": { "url": "http://a//b" } }, }');
    write('opencode.json', { permission: { edit: 'deny' } });
    expect(await added()).toEqual({ bash: 'ask', webfetch: 'ask', 'notes_*': 'ask' });
  });

  it('never has a blanket deny turned into an ask', async () => {
    write('.config/opencode/opencode.json', { permission: 'deny' });
    expect(await added()).toEqual({});
  });

  it('never has a tool that is turned off turned on again', async () => {
    write('opencode.json', { tools: { bash: false, write: false, webfetch: true } });
    expect(await added()).toEqual({ webfetch: 'ask' });
  });

  it('serves its API on loopback, behind a password that is in no argument', async () => {
    const { argv, env } = await prepare('opencode');
    expect(argv).toContain('--hostname=127.0.0.1');
    expect(env.OPENCODE_SERVER_PASSWORD).toHaveLength(48);
    expect(argv.join(' ')).not.toContain(env.OPENCODE_SERVER_PASSWORD);
  });

  it('has no exact command when it serves where the user said, since nothing then confirms the screen', async () => {
    expect((await prepare('opencode', ['opencode', '--port', '4096'])).channel).toEqual({
      kinds: [],
      confirmsCommands: true,
    });
  });
});
