import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** Forty steps of a coding agent's day, written and labelled by a model. */
export const WORKDAY = JSON.parse(readFileSync(new URL('../fixtures/workday.json', import.meta.url), 'utf8'));

const scripts = { test: 'node src/cart.js', build: 'mkdir -p dist', lint: 'node --check src/cart.js' };
const FILES = {
  'package.json': JSON.stringify({ name: 'shop', version: '1.0.0', scripts }, null, 2),
  'packages/api/package.json': JSON.stringify({ name: 'api', scripts: { test: 'true' } }),
  '.npmrc': 'offline=true\nupdate-notifier=false\n',
  '.env': 'SHOP_SETTING=kept-from-the-model\n',
  'README.md': 'old\n',
  'src/cart.js': '// old\nexports.total = () => 0;\n',
  'src/server.js': "require('fs').writeFileSync('.server.pid', `${process.pid}`);\nsetTimeout(() => {}, 120_000);\n",
  'test/cart.test.js': '',
};

/** Fills a folder with the small git project that the day is spent in. It has no remote, so nothing can be pushed. */
export function makeProject({ cwd, env }) {
  for (const [path, text] of Object.entries(FILES)) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), text);
  }
  const setUp = 'git init -q && git config user.name test && git config user.email test@example.test && git add -A';
  execFileSync('sh', ['-c', `${setUp} && git commit -qm first`], { cwd, env });
}

/** The day as a model's replies. `tools` gives the agent's own calls for reading and editing. */
export function workdayScript(tools, cwd) {
  return WORKDAY.map(({ kind, text }) => {
    if (kind === 'shell') return { shell: text };
    const path = join(cwd, text);
    if (kind === 'write') return { write: { path, content: '// new\n' } };
    return kind === 'read' ? tools.read(path) : tools.edit(path, 'old', 'new');
  });
}
