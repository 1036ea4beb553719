import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { networkInterfaces, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const AGENTS = fileURLToPath(new URL('../agents/node_modules/.bin', import.meta.url));
const DUMMY_KEY = 'dummy-key';

export interface RealAgent {
  /** The bare program. It has no permission mode, since choosing one is Belay's job. */
  readonly argv: string[];
  readonly cwd: string;
  /** The agent's whole environment. Never merge the test's own into it. */
  readonly env: Record<string, string>;
  /** Deletes its home and its project. */
  remove(): void;
}

interface Model {
  readonly url: string;
}

/** A home and an empty project for the real Claude Code, which skips its first-run dialogs unless told otherwise. */
export function prepareClaude(model: Model, { trusted = true, keyApproved = true } = {}): RealAgent {
  const env = {
    ANTHROPIC_BASE_URL: model.url,
    ANTHROPIC_API_KEY: DUMMY_KEY,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    DISABLE_TELEMETRY: '1',
    DISABLE_ERROR_REPORTING: '1',
    DISABLE_AUTOUPDATER: '1',
  };
  return prepare('claude', env, (cwd) => ({
    '.claude.json': JSON.stringify({
      hasCompletedOnboarding: true,
      theme: 'dark',
      customApiKeyResponses: { approved: keyApproved ? [DUMMY_KEY] : [], rejected: [] },
      projects: trusted ? { [cwd]: { hasTrustDialogAccepted: true } } : {},
    }),
  }));
}

export function prepareCodex(model: Model): RealAgent {
  return prepare('codex', { SCRIPTED_API_KEY: DUMMY_KEY }, (cwd) => ({
    '.codex/config.toml': `
      model = "gpt-6-sol"
      model_provider = "scripted"
      sandbox_mode = "read-only"
      check_for_update_on_startup = false
      analytics = { enabled = false }
      feedback = { enabled = false }
      features = { daemon_updates = false, plugins = false }

      [model_providers.scripted]
      name = "Scripted"
      base_url = "${model.url}/v1"
      wire_api = "responses"
      env_key = "SCRIPTED_API_KEY"

      [projects."${cwd}"]
      trust_level = "trusted"
    `,
  }));
}

export function prepareGemini(model: Model): RealAgent {
  return prepare('gemini', { GEMINI_API_KEY: DUMMY_KEY, GOOGLE_GEMINI_BASE_URL: model.url }, (cwd) => ({
    '.gemini/trustedFolders.json': JSON.stringify({ [cwd]: 'TRUST_FOLDER' }),
    '.gemini/settings.json': JSON.stringify({
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
      telemetry: { enabled: false },
      security: { auth: { selectedType: 'gemini-api-key' } },
    }),
  }));
}

/** Its config has no permissions, under which it asks for nothing unless Belay makes it. */
export function prepareOpenCode(model: Model): RealAgent {
  const env = {
    OPENCODE_DISABLE_AUTOUPDATE: '1',
    OPENCODE_DISABLE_MODELS_FETCH: '1',
    OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
    OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
    npm_config_offline: 'true',
  };
  const local = {
    npm: '@ai-sdk/openai-compatible',
    name: 'Local',
    options: { baseURL: `${model.url}/v1`, apiKey: DUMMY_KEY },
    models: { scripted: { name: 'Scripted' }, other: { name: 'Other' } },
  };
  const config = {
    autoupdate: false,
    share: 'disabled',
    model: 'local/scripted',
    enabled_providers: ['local'],
    provider: { local },
  };
  return prepare('opencode', env, () => ({ '.config/opencode/opencode.json': JSON.stringify(config) }));
}

function prepare(
  name: string,
  env: Record<string, string>,
  homeFiles: (cwd: string) => Record<string, string>,
): RealAgent {
  const program = join(AGENTS, name);
  if (!existsSync(program)) throw new Error('The real agents are not installed. Run "npm test", which installs them.');
  requireIsolation();

  // Agents look up their trust in a folder by the real path.
  const root = realpathSync(mkdtempSync(join(tmpdir(), `belay-${name}-`)));
  const [home, cwd, temporary] = [join(root, 'home'), join(root, 'project'), join(root, 'tmp')];
  for (const folder of [home, cwd, temporary]) mkdirSync(folder);
  for (const [path, content] of Object.entries(homeFiles(cwd))) {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), content);
  }
  const PATH = [AGENTS, dirname(process.execPath), '/usr/bin', '/bin'].join(':');
  return {
    argv: [program],
    cwd,
    env: { PATH, HOME: home, TMPDIR: temporary, TERM: 'xterm-256color', LANG: 'C.UTF-8', ...env },
    remove: () => rmSync(root, { recursive: true, force: true, maxRetries: 5 }),
  };
}

/** The test scripts set TESTS_SHARE_NETWORK, with a warning, only where no namespace can be had. */
function requireIsolation(): void {
  const addresses = Object.values(networkInterfaces()).flat();
  if (addresses.every((address) => address?.internal) || process.env.TESTS_SHARE_NETWORK) return;
  throw new Error('A real agent must reach only loopback. Run this test through "npm test" or "npm run jest".');
}
