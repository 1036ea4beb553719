import { randomUUID } from 'node:crypto';
import { MICROS_PER_USD } from '#domain/run/usage/totals';
import { listIn, objectIn, textIn, type JsonObject } from '../common/json.js';
import { countIn, UNKNOWN_MODEL, type Spent } from '../common/usage-listener.js';
import { isOpenCode } from './read-call.js';

/** Takes the client's report of the reply to a prompt, whose usage is that of the whole turn. */
export function turnIn({ agent, model, reply, costUsd }: JsonObject): Spent[] {
  // They give only the turn's last request, which would pass for all of it.
  if (isOpenCode(String(agent))) return [];
  const { usage, _meta: meta } = objectIn(reply);
  const { inputTokens, outputTokens, thoughtTokens, cachedReadTokens, cachedWriteTokens } = objectIn(usage);
  // Only Gemini counts cached tokens as input too, and leaves its thoughts out of its output.
  const isGemini = /^gemini/i.test(String(agent));
  const [answered, ...others] = listIn(objectIn(objectIn(meta).quota).model_usage).map((each) => objectIn(each).model);
  return [
    {
      id: randomUUID(),
      model: textIn(others.length === 0 && answered) ?? textIn(model) ?? UNKNOWN_MODEL,
      requests: 1,
      inputTokens: countIn(countIn(inputTokens) - (isGemini ? countIn(cachedReadTokens) : 0)),
      outputTokens: countIn(outputTokens) + (isGemini ? countIn(thoughtTokens) : 0),
      cacheReadTokens: countIn(cachedReadTokens),
      cacheWriteTokens: countIn(cachedWriteTokens),
      costMicros: countIn(Number(costUsd) * MICROS_PER_USD) || null,
    },
  ];
}
