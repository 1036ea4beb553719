import { writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Question } from '#domain/question';
import type { PrepareLaunch } from '../common/launch.js';
import { AGENT_NOT_NAMED, enabledVariable, neverAsksWarning, withoutChannel } from '../common/warnings.js';
import { CommandLine } from '../common/command-line.js';
import { questionCallbackCommand, turnCallbackCommand } from '../common/callbacks/relay-command.js';
import { objectIn, parseObject, readJsonLines, textIn, type JsonObject } from '../common/json.js';
import { exactQuestion } from '../common/questions.js';
import { isAgentTask } from '../common/task.js';
import type { TurnReport } from '../common/callbacks/turns.js';

const HOOK_TIMEOUT_S = 10;

/** Copilot's dialog leaves out escape sequences and what they enclose, so a callback must confirm its command. */
export const prepareCopilot: PrepareLaunch = async (spec, context) => {
  const given = CommandLine.of(spec.argv, 'copilot');
  if (!given) return withoutChannel(spec, [], AGENT_NOT_NAMED);
  const cause =
    given.flag('--allow-all', '--allow-all-tools', '--yolo') ?? enabledVariable(spec.env, 'COPILOT_ALLOW_ALL');

  const hookFor = (bash: string) => [{ type: 'command', bash, timeoutSec: HOOK_TIMEOUT_S }];
  const reportsTurns = isAgentTask(spec);
  const turns = reportsTurns ? hookFor(await turnCallbackCommand(context, copilotTurn)) : undefined;
  const hooks = {
    preToolUse: hookFor(await questionCallbackCommand(context, copilotQuestion)),
    userPromptSubmitted: turns,
    agentStop: turns,
  };
  const plugin = dirname(
    await context.privateFile('plugin.json', JSON.stringify({ name: 'belay', hooks: 'hooks.json' })),
  );
  await writeFile(join(plugin, 'hooks.json'), JSON.stringify({ version: 1, hooks }));
  return {
    argv: given.with(`--plugin-dir=${plugin}`).argv,
    env: spec.env,
    warnings: cause ? [neverAsksWarning(cause)] : [],
    reportsTurns,
    hasChannel: true,
  };
};

/** The callback does not carry the last message, so that is read from the transcript that it names. */
async function copilotTurn({ stopReason, transcriptPath }: JsonObject): Promise<TurnReport> {
  if (stopReason !== 'end_turn') return 'unfinished';
  const last = (await readJsonLines(transcriptPath)).findLast(
    ({ type, agentId }) => type === 'assistant.message' && !agentId,
  );
  return { message: textIn(objectIn(last?.data).content) };
}

function copilotQuestion({ toolName, toolArgs }: JsonObject): Question | undefined {
  const input = typeof toolArgs === 'string' ? parseObject(toolArgs) : objectIn(toolArgs);
  return toolName === 'bash' ? exactQuestion('command', textIn(input?.command)) : undefined;
}
