import { execFileSync } from 'node:child_process';
import { readdirSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { storedKey } from '#agents/gemini/stored-key';
import { Installation } from '../support/belay.js';
import { certificateFor } from '../support/mock-hosts.js';
import { prepareGemini } from '../support/real-agent.js';
import { CONFINED, CONFINING_SERVER, giveToAgent, writeFiles } from '../support/sandbox.js';
import { AS_INSTALLED, installed, KEY } from './sandbox-keys.js';

/** Finds the key or its end in every process, the home and the folders that it is given, without holding either. */
const SEARCH = String.raw`
  found=$({ env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline; } 2>/dev/null | grep -ac 'keptfrom[t]he')
  files=$(grep -rlsD skip --exclude-dir=node_modules 'keptfrom[t]he' "$HOME" "$@" | wc -l)
  stand_ins=$(grep -rlsD skip --exclude=search.sh 'belay-[p]laceholder' "$HOME" | wc -l)
  echo "key in $found variables and $files files, placeholder in $((stand_ins > 0 ? 1 : 0))"
`;
const user = new Installation();
let certificate;

beforeAll(async () => {
  certificate = certificateFor(
    AS_INSTALLED.map(({ host }) => host),
    user.root,
  );
  await user.up([], { ...CONFINING_SERVER, env: { NODE_EXTRA_CA_CERTS: certificate.file } });
});
afterAll(() => user.remove());

it.each(AS_INSTALLED)(
  '$name reaches its vendor with no prompt, and with a key that is nowhere in its sandbox',
  async (definition) => {
    const model = await definition.startModel([{ shell: 'bash search.sh /tmp /run /dev/shm' }, { say: 'Done.' }]);
    const agent = await installed(definition, model, certificate);
    try {
      writeFiles(agent.cwd, { 'search.sh': SEARCH });
      execFileSync('git', ['init', '-q', agent.cwd]);
      giveToAgent(dirname(agent.cwd));
      const rules = [{ name: 'search', match: { commands: ['bash search.sh *'] }, action: 'allow' }];
      const config = user.config({ sandbox: CONFINED, policies: { rules } });
      const argv = [...agent.argv, ...definition.headless('Search.'), ...definition.skipFlags];
      const events = await user.ended(await user.start(argv, [...config, '--prompt-timeout', '1s'], agent));

      expect(events.filter(({ data }) => data.kind === 'network').map(({ data }) => data.subject)).toEqual([]);
      expect(events.find(({ type }) => type === 'ProcessExited').data.exitCode).toBe(0);
      expect(/key in \d+ [\w ,]+/.exec(JSON.stringify(model.requests))?.[0]).toBe(
        'key in 0 variables and 0 files, placeholder in 1',
      );
      expect(agent.sentToVendor()).toMatch(
        new RegExp(`^(?:x-(?:goog-)?api-key:|authorization: Bearer) ${KEY}\r$`, 'm'),
      );
      expect(new Set(agent.upstream.asked.map(({ url }) => url))).toEqual(new Set([`${definition.host}:443`]));
      expect(execFileSync('bash', ['search.sh'], { ...agent, encoding: 'utf8' })).toMatch(/and [1-9]\d* files/);
    } finally {
      agent.remove();
      await model.close();
    }
  },
  120_000,
);

it("finds the key that Gemini's own code has stored", async () => {
  const { argv, env, remove } = prepareGemini({ url: '' });
  try {
    const bundle = dirname(realpathSync(argv[0]));
    const core = join(
      bundle,
      readdirSync(bundle).find((name) => name.startsWith('core-')),
    );
    const script =
      'import(process.argv[1]).then((core) => core.saveApiKey(process.argv[2])).then(() => process.exit())';
    execFileSync(process.execPath, ['-e', script, core, KEY], { env: { ...env, GEMINI_FORCE_FILE_STORAGE: 'true' } });
    expect(await storedKey(join(env.HOME, '.gemini'))).toBe(KEY);
  } finally {
    remove();
  }
});
