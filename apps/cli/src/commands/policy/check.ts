import { createInterface } from 'node:readline';
import { MAIN_RUNNER } from '#domain/ids';
import { rulesOfProject } from '#domain/policy/remembered-rule';
import { Redactor, secretsIn } from '#domain/redaction/redactor';
import { RUNS_UNASKED } from '#domain/trials/caveats';
import { checkCommand, questionAbout } from '#domain/trials/check-command';
import { parseJson } from '#platform/errors';
import { Failure } from '#platform/failure';
import { serverPart } from '../../client/server-part.js';
import type { Settings } from '../../client/settings.js';
import { printJson, printLine, printNotice } from '../../output/print.js';
import { isConfinedIn, loadConfig, policyIn } from './local-policy.js';
import { rememberedOrNone } from './remembered.js';
import { partsInWords, verdictInWords } from './verdict-words.js';

export async function checkCommands(
  settings: Settings,
  given: string | undefined,
  flags: { agent: string; sandbox?: boolean },
): Promise<void> {
  const { agent: agentId } = flags;
  const { projectOf, resolvePathsOf } = await serverPart('offlineRunner');
  const config = loadConfig(settings);
  const cwd = process.cwd();
  const policy = policyIn(cwd, config);
  const remembered = rulesOfProject(await rememberedOrNone(settings), projectOf(cwd, MAIN_RUNNER));
  const sandboxed = flags.sandbox ?? isConfinedIn(cwd, config);
  const redactor = new Redactor([...config.secrets, ...secretsIn(process.env)]);

  for await (const command of given === undefined ? commandsOnStdin() : [given]) {
    const asker = { ...resolvePathsOf(questionAbout(command), { cwd, env: process.env }), agentId, sandboxed };
    const shown = checkCommand({ policy, remembered }, command, asker, redactor);
    const caveat = shown.runsUnasked && shown.action !== 'allow' ? [RUNS_UNASKED] : [];
    if (settings.json) printJson(shown);
    else printLine([verdictInWords(shown), ...(await partsInWords(shown)), ...caveat].join('\n'));
  }
}

async function* commandsOnStdin(): AsyncGenerator<string> {
  if (process.stdin.isTTY) printNotice('Reading one JSON string per line, such as "ls -la". Ctrl-D ends.');
  let number = 0;
  for await (const line of createInterface({ input: process.stdin, crlfDelay: Infinity })) {
    number++;
    if (line.trim() === '') continue;
    const command = parseJson(line.trim());
    if (typeof command === 'string') yield command;
    else
      throw new Failure(
        'usage',
        `Line ${number} of stdin is not a JSON string. Write each command in double quotes, such as "ls -la".`,
      );
  }
}
