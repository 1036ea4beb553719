import { writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Question } from '#domain/question';
import { neverAsks, UNNAMED, withoutChannel, type PrepareLaunch } from '../common/channel.js';
import { CommandLine } from '../common/command-line.js';
import { listeningHook, turnHook } from '../common/hook-command.js';
import { objectIn, parseObject, readLines, textIn, type JsonObject } from '../common/json.js';
import { requested } from '../common/requested.js';
import { isAgentTask } from '../common/task.js';
import type { TurnWord } from '../common/turn-hooks.js';

const HOOK_TIMEOUT_S = 10;

/** Copilot's dialog leaves out escape sequences and what they enclose, so a hook must confirm the command it shows. */
export const prepareCopilot: PrepareLaunch = async (spec, context) => {
  const given = CommandLine.of(spec.argv, 'copilot');
  if (!given) return withoutChannel(spec, [], UNNAMED);
  const byVariable = /^(?:1|true|yes)$/i.test(spec.env.COPILOT_ALLOW_ALL ?? '') ? 'COPILOT_ALLOW_ALL' : undefined;
  const cause = given.flag('--allow-all', '--allow-all-tools', '--yolo') ?? byVariable;

  const running = (bash: string) => [{ type: 'command', bash, timeoutSec: HOOK_TIMEOUT_S }];
  const reportsTurns = isAgentTask(spec);
  const turns = reportsTurns ? running(await turnHook(context, copilotTurn)) : undefined;
  const hooks = {
    preToolUse: running(await listeningHook(context, copilotQuestion)),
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
    warnings: cause ? [neverAsks(cause)] : [],
    reportsTurns,
    reports: ['command'],
  };
};

/** Its hook does not carry the last message, but names the transcript. */
async function copilotTurn({ stopReason, transcriptPath }: JsonObject): Promise<TurnWord> {
  if (stopReason !== 'end_turn') return 'unfinished';
  const last = (await readLines(transcriptPath)).findLast(
    ({ type, agentId }) => type === 'assistant.message' && !agentId,
  );
  return { message: textIn(objectIn(last?.data).content) };
}

function copilotQuestion({ toolName, toolArgs }: JsonObject): Question | undefined {
  const input = typeof toolArgs === 'string' ? parseObject(toolArgs) : objectIn(toolArgs);
  return toolName === 'bash' ? requested('command', textIn(input?.command)) : undefined;
}
