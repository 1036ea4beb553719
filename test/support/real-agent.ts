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

/** A home and an empty project for the real Claude Code, which skips its first-run dialogs unless told otherwise. */
export function prepareClaude(model: { readonly url: string }, { trusted = true, keyApproved = true } = {}): RealAgent {
  const program = join(AGENTS, 'claude');
  if (!existsSync(program)) throw new Error('The real agents are not installed. Run "npm test", which installs them.');
  requireIsolation();

  // Claude Code looks up its trust in a folder by the real path.
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'belay-claude-')));
  const [home, cwd, temporary] = [join(root, 'home'), join(root, 'project'), join(root, 'tmp')];
  for (const folder of [home, cwd, temporary]) mkdirSync(folder);
  const settings = {
    hasCompletedOnboarding: true,
    theme: 'dark',
    customApiKeyResponses: { approved: keyApproved ? [DUMMY_KEY] : [], rejected: [] },
    projects: trusted ? { [cwd]: { hasTrustDialogAccepted: true } } : {},
  };
  writeFileSync(join(home, '.claude.json'), JSON.stringify(settings));

  return {
    argv: [program],
    cwd,
    env: {
      PATH: [AGENTS, dirname(process.execPath), '/usr/bin', '/bin'].join(':'),
      HOME: home,
      TMPDIR: temporary,
      TERM: 'xterm-256color',
      LANG: 'C.UTF-8',
      ANTHROPIC_BASE_URL: model.url,
      ANTHROPIC_API_KEY: DUMMY_KEY,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      DISABLE_TELEMETRY: '1',
      DISABLE_ERROR_REPORTING: '1',
      DISABLE_AUTOUPDATER: '1',
    },
    remove: () => rmSync(root, { recursive: true, force: true, maxRetries: 5 }),
  };
}

/** The test scripts set TESTS_SHARE_NETWORK, with a warning, only where no namespace can be had. */
function requireIsolation(): void {
  const addresses = Object.values(networkInterfaces()).flat();
  if (addresses.every((address) => address?.internal) || process.env.TESTS_SHARE_NETWORK) return;
  throw new Error('A real agent must reach only loopback. Run this test through "npm test" or "npm run jest".');
}
