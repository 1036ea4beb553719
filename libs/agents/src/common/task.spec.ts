import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { VirtualClock } from '#terminal/recording/virtual-clock';
import { prepareLaunch } from '../prepare-launch.js';
import { runHook } from '../../test/launch.js';

let root, reported, launches;
beforeEach(() => {
  root = realpathSync(mkdtempSync(join(tmpdir(), 'belay-task-')));
  [reported, launches] = [[], []];
});
afterEach(() => {
  for (const launch of launches) launch.close();
  rmSync(root, { recursive: true });
});

function write(path, ...lines) {
  mkdirSync(dirname(join(root, path)), { recursive: true });
  writeFileSync(join(root, path), lines.map((line) => JSON.stringify(line)).join('\n'));
  return join(root, path);
}

async function prepare(adapter, given = {}, flags = []) {
  const task = { prompt: 'Do it.', model: null, grants: ['read'], ...given };
  const spec = { adapter, argv: [adapter, ...flags], cwd: join(root, 'tree'), env: { HOME: root, PATH: root }, task };
  const listener = {
    turnEnded: (message) => reported.push(message),
    turnUnfinished: () => reported.push('unfinished'),
  };
  launches.push(await prepareLaunch(spec, { clock: new VirtualClock(), privateDir: join(root, 'private'), listener }));
  return launches.at(-1);
}

const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));

describe("a task's prompt", () => {
  it.each(['--help me', '/clear it', '!rm it', ' /clear it', 'update', 'mcp\n'])(
    'stays a message as %j',
    async (prompt) => {
      expect((await prepare('claude', { prompt })).argv.slice(-2)).toEqual(['--', `Your task:\n${prompt}`]);
    },
  );

  it('is otherwise passed as it is, after the model', async () => {
    const { argv } = await prepare('qwen', { model: 'big', grants: ['edit'] });
    expect(argv.slice(-2)).toEqual(['--model=big', '--prompt-interactive=Do it.']);
  });
});

describe('a task that may not edit', () => {
  it("replaces Codex's sandbox, and is refused where there would be none", async () => {
    expect((await prepare('codex', {}, ['-s', 'workspace-write'])).argv.join(' ')).toContain(' -s read-only -- ');
    await expect(prepare('codex', {}, ['--yolo'])).rejects.toThrow(/^This task may not edit, and --yolo/);
  });

  it("outranks what OpenCode's config allows, and keeps what it denies", async () => {
    write('.config/opencode/opencode.json', { permission: { edit: 'allow', bash: { '*': 'allow', 'cat *': 'deny' } } });
    const { env } = await prepare('opencode', {}, ['--port=1']);
    expect(JSON.parse(env.OPENCODE_PERMISSION)).toMatchObject({
      'edit*': 'deny',
      'bash*': { '*': 'ask', 'cat *': 'deny' },
    });
  });
});

describe.each([
  ['gemini', 'GEMINI_CLI_TRUSTED_FOLDERS_PATH'],
  ['qwen', 'QWEN_CODE_TRUSTED_FOLDERS_PATH'],
])("%s's trust in a worktree", (name, variable) => {
  it.each([
    [{ 'work/checkout': 'TRUST_FOLDER' }, true],
    [{ 'work/other': 'TRUST_PARENT' }, true],
    [{}, false],
    [{ 'work/check': 'TRUST_FOLDER' }, false],
    [{ 'work/checkout/docs': 'TRUST_FOLDER' }, false],
    [{ work: 'TRUST_FOLDER', 'work/checkout': 'DO_NOT_TRUST' }, false],
    [{ 'work/checkout': 'TRUST_FOLDER', tree: 'DO_NOT_TRUST' }, false],
  ])('under %j is %s', async (given, isTrusted) => {
    const rules = Object.fromEntries(Object.entries(given).map(([path, level]) => [join(root, path), level]));
    const own = write(`.${name}/trustedFolders.json`, rules);
    const copy = (await prepare(name, { origin: join(root, 'work/checkout') })).env[variable];
    expect(copy && readJson(copy)).toEqual(isTrusted ? { ...rules, [join(root, 'tree')]: 'TRUST_FOLDER' } : undefined);
    expect(readJson(own)).toEqual(rules);
  });
});

describe('the callbacks of a turn', () => {
  it("count neither a subagent's end, nor another session's, nor Claude's wait for a subagent", async () => {
    const { argv } = await prepare('claude');
    const { command } = readJson(argv[argv.indexOf('--settings') + 1]).hooks.Stop[0].hooks[0];
    const stop = { session_id: 'main', hook_event_name: 'Stop', last_assistant_message: 'Done.' };
    const waiting = { background_tasks: [{ type: 'subagent', status: 'running' }] };
    for (const more of [
      waiting,
      { background_tasks: [{ type: 'workflow', status: 'pending' }] },
      { agent_id: 'sub' },
      { session_id: 'other' },
      { hook_event_name: 'StopFailure' },
      {},
    ]) {
      await runHook(command, { ...stop, ...more });
    }
    expect(reported).toEqual(['unfinished', 'unfinished', 'unfinished', 'Done.']);
  });

  it.each([
    [[{ type: 'info' }], 'Done.'],
    [[{ type: 'error' }, { type: 'info' }], 'unfinished'],
    [[{ type: 'user' }], 'unfinished'],
  ])("read Gemini's transcript that goes on with %j as %j", async (rest, report) => {
    const { env } = await prepare('gemini');
    const extensions = join(root, '.gemini/extensions');
    const { hooks } = readJson(join(extensions, readdirSync(extensions)[0], 'hooks/hooks.json'));
    const transcript_path = write('transcript', { type: 'gemini', content: 'Done.' }, ...rest);
    const payload = { hook_event_name: 'AfterAgent', transcript_path };
    await runHook(hooks.AfterAgent[0].hooks[0].command, payload, { ...env, PATH: '/usr/bin:/bin' });
    expect(reported).toEqual([report]);
  });
});
