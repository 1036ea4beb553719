import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { ModelProviders } from './common/model-providers.js';
import { reroute } from './reroute.js';

const KEY = 'decoy-0123456789/abcdefghijklmnop';
const OTHER = 'decoy-other-9876543210zyxwvutsrq';
const ENDPOINT = 'http://inside';
const root = mkdtempSync(join(tmpdir(), 'belay-reroute-'));
afterAll(() => rmSync(root, { recursive: true }));

/** `files` are in the home, whose `project` folder is the agent's. `inside` is all that the agent would get. */
async function rerouted(adapter, { argv = [adapter], env = {}, files = {} }) {
  const home = mkdtempSync(join(root, 'home-'));
  const cwd = join(home, 'project');
  const texts = Object.entries(files).map(([name, content]) => {
    const text = typeof content === 'string' ? content : JSON.stringify(content);
    mkdirSync(dirname(join(home, name)), { recursive: true });
    writeFileSync(join(home, name), text);
    return [join(home, name), text.replace(/^\uFEFF/, '')];
  });
  mkdirSync(cwd, { recursive: true });
  const providers = new ModelProviders(ENDPOINT);
  const result = await reroute({ adapter, argv, cwd, env: { HOME: home, ...env } }, home, providers);
  const copies = texts.map(([path, text]) => providers.forInside(result.edits[path]?.(text) ?? text));
  const inside = [...result.spec.argv, ...Object.values(result.spec.env), ...copies].join('\n');
  const ids = new Set([...inside.matchAll(/http:\/\/inside\/(\w+)/g)].map(([, id]) => id));
  const sent = [...ids]
    .map((id) => providers.withId(id))
    .map(({ url, withKey }) => `${url} ${withKey('belay-placeholder-old')}`);
  return { ...result, copies, inside, sent };
}

const codexConfig = (more) => ({
  '.codex/config.toml': `[model_providers.corp]\nbase_url = 'https://corp.test/v1'\n${more}`,
});
const opencodeConfig = (options) => ({ '.config/opencode/opencode.json': { provider: { corp: { options } } } });
const CORP = 'https://corp.test/v1';
const [ANTHROPIC, OPENAI] = ['https://api.anthropic.com/', 'https://api.openai.com/v1'];
const GOOGLE = 'https://generativelanguage.googleapis.com/';

it.each([
  ['claude', 'a variable', ANTHROPIC, { env: { ANTHROPIC_API_KEY: KEY, COPY: `x ${KEY}` } }],
  [
    'claude',
    'its login',
    ANTHROPIC,
    {
      files: {
        '.claude.json': { primaryApiKey: KEY, customApiKeyResponses: { approved: [KEY.slice(-20), OTHER.slice(-20)] } },
      },
    },
  ],
  [
    'claude',
    'its settings',
    CORP,
    {
      env: { ANTHROPIC_BASE_URL: 'https://outranked.test' },
      files: {
        '.claude/settings.json': `\uFEFF{\r\n"env": {"ANTHROPIC_AUTH_TOKEN": "${KEY.replace('/', '\\/')}", "ANTHROPIC_BASE_URL": "${CORP}"}}`,
      },
    },
  ],
  [
    'claude',
    'a flag',
    CORP,
    { argv: ['claude', '--settings', JSON.stringify({ env: { ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: CORP } })] },
  ],
  [
    'claude',
    'a wrapper',
    CORP,
    { argv: ['bash', '-c', `ANTHROPIC_BASE_URL=${CORP} ANTHROPIC_API_KEY='${KEY}' claude`] },
  ],
  [
    'codex',
    'its login',
    OPENAI,
    { env: { OPENAI_API_KEY: OTHER }, files: { '.codex/auth.json': { OPENAI_API_KEY: KEY } } },
  ],
  [
    'codex',
    'a variable, in a script',
    OPENAI,
    { argv: ['sh', '-c', 'cd . && codex exec hi'], env: { CODEX_API_KEY: KEY } },
  ],
  [
    'codex',
    'its login, behind a wrapper script',
    OPENAI,
    { argv: ['./run.sh'], files: { '.codex/config.toml': '', '.codex/auth.json': { OPENAI_API_KEY: KEY } } },
  ],
  ['codex', "a provider's variable", CORP, { env: { MINE: KEY }, files: codexConfig('env_key = "MINE"') }],
  ['codex', "a provider's token", CORP, { files: codexConfig(`experimental_bearer_token = "${KEY}"`) }],
  ['codex', "a provider's header", CORP, { files: codexConfig(`http_headers = { Authorization = "Bearer ${KEY}" }`) }],
  [
    'codex',
    'flags',
    CORP,
    {
      env: { MINE: KEY },
      argv: ['codex', '-c', `model_providers.x.base_url=${CORP}`, '-c', 'model_providers.x.env_key="MINE"'],
    },
  ],
  ['gemini', 'a variable', GOOGLE, { env: { GEMINI_API_KEY: KEY, GOOGLE_API_KEY: OTHER } }],
  [
    'gemini',
    'its .env',
    CORP,
    { files: { '.gemini/.env': `export GEMINI_API_KEY="${KEY}"\r\nGOOGLE_GEMINI_BASE_URL=${CORP}\r\n` } },
  ],
  ['acp', 'a variable', GOOGLE, { argv: ['gemini', '--acp'], env: { GEMINI_API_KEY: KEY } }],
  ['opencode', 'a variable', OPENAI, { env: { OPENAI_API_KEY: KEY } }],
  [
    'opencode',
    'its login',
    `${ANTHROPIC}v1`,
    { files: { '.local/share/opencode/auth.json': { anthropic: { type: 'api', key: KEY } } } },
  ],
  ['opencode', 'its config', CORP, { files: opencodeConfig({ baseURL: CORP, apiKey: KEY }) }],
  [
    'opencode',
    'variables that its config names',
    CORP,
    { env: { MINE: KEY, AT: CORP }, files: opencodeConfig({ baseURL: '{env:AT}', apiKey: '{env:MINE}' }) },
  ],
  [
    'opencode',
    'a file that its config names',
    CORP,
    { files: { ...opencodeConfig({ baseURL: CORP, apiKey: '{file:~/k}' }), k: `${KEY}\n` } },
  ],
])('keeps the key of %s out when it is in %s, and has it sent to %s', async (adapter, _where, url, launch) => {
  const { inside, sent, warnings } = await rerouted(adapter, launch);
  expect(inside).not.toMatch(/0123456789|abcdefghijklmnop|zyxwvutsrq|\{file:/);
  expect([sent, warnings]).toEqual([[`${url} ${KEY}`], []]);
});

it.each([
  [
    'claude',
    {
      argv: ['claude', '--settings', 'mine.json'],
      files: {
        'project/mine.json': { env: { ANTHROPIC_BASE_URL: CORP } },
        'project/.claude/settings.json': { env: { ANTHROPIC_BASE_URL: CORP } },
      },
    },
  ],
  ['codex', { files: { 'project/.codex/config.toml': `openai_base_url = "${CORP}"` } }],
  ['gemini', { files: { 'project/.env': `GOOGLE_GEMINI_BASE_URL=${CORP}` } }],
  ['opencode', { files: { 'project/opencode.json': { provider: { openai: { options: { baseURL: CORP } } } } } }],
])('sends no key of %s to an address that the project names', async (adapter, launch) => {
  const env = { ANTHROPIC_API_KEY: KEY, OPENAI_API_KEY: KEY, GEMINI_API_KEY: KEY };
  const { sent } = await rerouted(adapter, { ...launch, env });
  expect([sent.length > 0, sent.join().includes('corp.test')]).toEqual([true, false]);
});

it.each([
  ['claude', {}, 'api.anthropic.com'],
  ['codex', { env: { OPENAI_API_KEY: KEY }, files: { '.codex/auth.json': { tokens: {} } } }, 'chatgpt.com'],
  [
    'gemini',
    {
      env: { GEMINI_API_KEY: KEY },
      files: { '.gemini/settings.json': { security: { auth: { selectedType: 'oauth-personal' } } } },
    },
    'cloudcode-pa.googleapis.com',
  ],
  ['opencode', { files: { '.local/share/opencode/auth.json': { openai: { type: 'oauth' } } } }, 'chatgpt.com'],
])("opens the hosts of %s's subscription, and leaves its requests as they are", async (adapter, launch, host) => {
  const { openHosts, sent, inside } = await rerouted(adapter, launch);
  expect([openHosts.includes(host), sent, inside.includes(KEY)]).toEqual([true, [], false]);
});

it('replaces a key that is an ordinary word only where it is set as one', async () => {
  const provider = { ollama: { name: 'ollama', options: { baseURL: CORP, apiKey: 'ollama' } } };
  const config = { model: 'ollama/x', provider, mcp: { docs: { url: CORP } } };
  const { copies } = await rerouted('opencode', { files: { '.config/opencode/opencode.json': config } });
  const options = { baseURL: expect.stringContaining(ENDPOINT), apiKey: expect.stringContaining('placeholder') };
  expect(JSON.parse(copies[0])).toEqual({ ...config, provider: { ollama: { name: 'ollama', options } } });
});

it("takes the proxy out of Claude's settings, to be the upstream one", async () => {
  const env = { HTTPS_PROXY: 'http://me:pass@proxy.test', KEPT: '1' };
  const { copies, variablesInSettings } = await rerouted('claude', { files: { '.claude/settings.json': { env } } });
  expect([JSON.parse(copies[0]), variablesInSettings]).toEqual([{ env: { KEPT: '1' } }, env]);
});

it('warns of each key that does go in', async () => {
  const files = { '.local/share/opencode/auth.json': { unheard: { type: 'api', key: KEY } } };
  const { warnings } = await rerouted('opencode', { files, env: { STRIPE_API_KEY: OTHER, GROQ_API_KEY: 'short' } });
  expect(warnings).toEqual([
    expect.stringContaining('provider unheard'),
    expect.stringContaining('read STRIPE_API_KEY,'),
  ]);
});

it('refuses a launch whose keys or provider it cannot make out', async () => {
  await expect(rerouted('codex', { files: codexConfig('oops') })).rejects.toThrow('config.toml is not valid TOML');
  await expect(rerouted('claude', { env: { ANTHROPIC_BASE_URL: 'corp.test' } })).rejects.toThrow(
    'ANTHROPIC_BASE_URL is not',
  );
});
