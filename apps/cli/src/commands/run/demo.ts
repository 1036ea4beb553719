import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { HAS_PROC } from '#platform/system-support';
import type { Gateway } from '../../client/gateway.js';
import { openHistory } from '../../client/history.js';
import type { Settings } from '../../client/settings.js';
import { printNotice } from '../../output/print.js';
import { printWebAddress } from '../access/web.js';
import { printEvents } from '../status/events.js';
import { run } from './run.js';

const FILES = ['build.log', 'thesis.txt'];

const CONFIG = `policies:
  rules:
    - { name: logs-may-go, match: { questions: ["*remove *build.log*"] }, action: allow }
`;

/** Real programs in a scratch folder: the policy answers one question, and the other waits for the user. */
export async function demo(settings: Settings): Promise<number> {
  const folder = mkdtempSync(join(tmpdir(), 'belay-demo-'));
  const config = join(folder, 'policy.yaml');
  writeFileSync(config, CONFIG);
  for (const file of FILES) writeFileSync(join(folder, file), `${file}\n`);
  // In a clone the script is run by its .js name, and there may be no `belay` on PATH.
  const belay = process.argv[1]?.endsWith('.js') ? 'npm start --' : 'belay';
  process.chdir(folder);
  // The rule matches rm's English question.
  process.env.LC_ALL = 'C';

  printNotice(`This runs \`rm -i ${FILES.join(' ')}\` in ${folder}, under this policy:\n\n${CONFIG}`);
  printNotice(
    HAS_PROC
      ? 'The policy answers the first question. The second waits for you.'
      : 'With /proc, as on Linux, the policy would answer the first question. Here both wait for you.',
  );
  printNotice(
    `${process.stdin.isTTY ? 'Type y or n and Enter here, or answer' : 'Answer'} in the web app, or from another terminal with \`${belay} prompts\` and \`${belay} allow ID\`.\n`,
  );
  let runId = '';
  const onLaunched = (id: string, gateway: Gateway) => {
    runId = id;
    return printWebAddress(gateway);
  };
  const code = await run({ ...settings, config }, ['rm', '-i', ...FILES], { name: 'demo', onLaunched });
  // Whoever detached or cancelled may still want the folder.
  if (code !== 0 || (await (await openHistory(settings)).status({ run: runId })).status !== 'ended') return code;

  printNotice(
    `Left in the folder: ${FILES.filter((file) => existsSync(file)).join(', ') || 'nothing'}. Each decision was journaled before rm got it:\n`,
  );
  await printEvents(settings, runId, { from: 1 });
  printNotice(`Next, supervise a real agent: ${belay} run -- claude`);
  rmSync(folder, { recursive: true, force: true });
  return code;
}
