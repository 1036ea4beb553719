import { prepare, write } from '../../test/launch.js';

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

it('has no exact command where it serves at the address of the user and has no plugin to confirm the screen', async () => {
  expect((await prepare('opencode', ['opencode', '--port', '4096', '--pure'])).channel).toEqual({
    kinds: [],
    confirmsCommands: true,
  });
});

it("repeats the built-in agents' denies after its own asks, for a launch with no plugin", async () => {
  write('opencode.json', { mcp: { db: {} } });
  const { agent } = JSON.parse((await prepare('opencode', ['opencode', '--pure'])).env.OPENCODE_CONFIG_CONTENT);
  expect(agent.plan.permission).toEqual({ 'edit *': 'deny' });
  expect(agent.explore.permission).toEqual({ 'edit *': 'deny', 'db_**': 'deny' });
});

describe('its gate', () => {
  const launch = (args, env = {}, more = {}) => prepare('opencode', ['opencode', ...args], env, more);

  it.each([
    [[], 'idle', false],
    [['--port', '4096'], 'idle', false],
    [['--prompt', 'run'], 'idle', false],
    [['--agent', 'models'], 'idle', false],
    [['--mini'], 'launch', false],
    [['run', 'stats'], 'launch', true],
    [['--print-logs', '--log-level', 'INFO', 'run', '--', '--help'], 'launch', true],
    [['serve'], 'working', false],
    [['--version'], undefined, false],
    [['models'], undefined, false],
    [['mcp', 'list', '--pure'], undefined, false],
  ])('under %j is due at %s', async (args, gate, headless) => {
    expect(await launch(args, {}, { requireGate: true })).toMatchObject({ gate, headless });
  });

  it.each([
    [['--pure'], {}, /--pure\. Remove that flag/],
    [['run', 'Go.'], { OPENCODE_PURE: 'true' }, /OPENCODE_PURE\. Unset/],
    [['attach', 'http://127.0.0.1:1'], {}, /without attaching/],
    [['run', '--attach=http://127.0.0.1:1', 'Go.'], {}, /without attaching/],
    [[], { OPENCODE_CONFIG_CONTENT: '{' }, /OPENCODE_CONFIG_CONTENT\. Give it a JSON object/],
  ])('is missing under %j %j, with the cause and the fix', async (args, env, why) => {
    const { gate, warnings } = await launch(args, env);
    expect([gate, warnings]).toEqual(['missing', expect.arrayContaining([expect.stringMatching(why)])]);
    await expect(launch(args, env, { requireGate: true })).rejects.toThrow(why);
  });

  it("is added to the user's own plugins and settings", async () => {
    const own = { model: 'a/b', plugin: ['mine'], agent: { plan: { model: 'a/c' } } };
    const { env } = await launch([], { OPENCODE_CONFIG_CONTENT: JSON.stringify(own) });
    expect(JSON.parse(env.OPENCODE_CONFIG_CONTENT)).toMatchObject({
      ...own,
      plugin: ['mine', expect.stringMatching(/^file:.*belay\.mjs$/)],
    });
  });
});
