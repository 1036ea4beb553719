import { basename, join, resolve } from 'node:path';
import type { LaunchSpec } from '#domain/launch';
import type { CommandLine } from '../common/command-line.js';
import { objectIn, textIn, type JsonObject } from '../common/json.js';
import type { LaunchContext } from '../common/launch.js';
import { countIn, errorOfStatus, UNKNOWN_MODEL, type Spent } from '../common/usage-listener.js';
import { UsageFiles } from '../common/usage/usage-files.js';

/** Returns what takes each hook's payload. That names only the session, whose events are in a file of its own. */
export function meterCopilot(
  { cwd, env }: LaunchSpec,
  command: CommandLine,
  context: LaunchContext,
): (payload: JsonObject) => void {
  const home = command.value('--config-dir') ?? (env.COPILOT_HOME || join(env.HOME ?? '/', '.copilot'));
  const since = context.clock.now();
  const files = new UsageFiles(context, {
    marks: ['"session.usage_record"', '"session.error"'],
    read({ type, id, data, agentId, timestamp }, { isOld }) {
      if (type === 'session.error' && !agentId && Date.parse(String(timestamp)) >= since)
        context.usage.turnFailed(errorOfStatus(objectIn(data).statusCode));
      return type === 'session.usage_record' && !isOld ? [replyIn(String(id), objectIn(objectIn(data).usage))] : [];
    },
  });
  return ({ sessionId }) =>
    files.follow({ transcript_path: resolve(cwd, home, 'session-state', basename(String(sessionId)), 'events.jsonl') });
}

/** Its `cost` is in premium requests, and not in dollars. */
function replyIn(id: string, usage: JsonObject): Spent {
  const [cacheReadTokens, cacheWriteTokens] = [countIn(usage.cacheReadTokens), countIn(usage.cacheWriteTokens)];
  return {
    id,
    model: textIn(usage.model) ?? UNKNOWN_MODEL,
    requests: 1,
    inputTokens: countIn(countIn(usage.inputTokens) - cacheReadTokens - cacheWriteTokens),
    outputTokens: countIn(usage.outputTokens),
    cacheReadTokens,
    cacheWriteTokens,
    costMicros: null,
  };
}
