import { createInterface } from 'node:readline';
import { judge } from '#domain/policy/judge';
import { judgeCall } from '#domain/policy/judge-call';
import { CHOICES, type Question } from '#domain/question';
import { redactCommand, secretsInCommand } from '#domain/redaction/redact-command';
import { Redactor, secretsIn } from '#domain/redaction/redactor';
import { parseJson } from '#platform/errors';
import { Failure } from '#platform/failure';
import { serverPart } from '../../client/server-part.js';
import type { Settings } from '../../client/settings.js';
import { printJson, printLine, printNotice } from '../../output/print.js';
import { isConfinedIn, loadConfig, policyIn } from './local-policy.js';
import { partsInWords, shownJudgement, verdictInWords } from './verdict-words.js';

const UNASKED = 'An agent that does not ask may run it, and it is then only recorded. `unasked: ask` would hold it.';

export async function checkCommands(
  settings: Settings,
  given: string | undefined,
  flags: { agent: string; sandbox?: boolean },
): Promise<void> {
  const { agent: agentId } = flags;
  const { resolvePathsOf } = await serverPart('offlineRunner');
  const config = loadConfig(settings);
  const cwd = process.cwd();
  const policy = policyIn(cwd, config);
  const sandboxed = flags.sandbox ?? isConfinedIn(cwd, config);
  const redactor = new Redactor([...config.secrets, ...secretsIn(process.env)]);

  for await (const command of given === undefined ? commandsOnStdin() : [given]) {
    const question = questionAbout(command);
    const context = { ...resolvePathsOf(question, { cwd, env: process.env }), agentId, sandboxed };
    const judgement = judge(policy, question, context);
    const runsUnasked = !judgeCall(policy, question, context).holds;
    // A secret may be recognisable only in the whole command, so those found there are hidden in each part too.
    const found = secretsInCommand(command, redactor).map(({ start, end }) => command.slice(start, end));
    const forParts =
      found.length > 0 ? redactor.with(...found.filter((secret) => secret.length > 3).slice(0, 100)) : redactor;
    const shown = shownJudgement(judgement, (text) => redactCommand(text, forParts));
    const caveat = runsUnasked && shown.action !== 'allow' ? [UNASKED] : [];
    if (settings.json) printJson({ ...shown, runsUnasked });
    else printLine([verdictInWords(shown), ...(await partsInWords(shown)), ...caveat].join('\n'));
  }
}

function questionAbout(subject: string): Question {
  return {
    kind: 'command',
    summary: 'Run a command',
    subject,
    exact: true,
    risk: 'unknown',
    choices: CHOICES,
    takesText: false,
    toolCall: null,
    screenDisagrees: false,
  };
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
