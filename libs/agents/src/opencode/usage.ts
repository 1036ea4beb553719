import { MICROS_PER_USD } from '#domain/run/usage/totals';
import { objectIn, textIn, type JsonObject } from '../common/json.js';
import { countIn, errorOfStatus, UNKNOWN_MODEL, type Spent, type TurnError } from '../common/usage-listener.js';

/** Takes the plugin's report of a step, which is one reply of the model and the calls that it made. */
export function stepIn({ id, model, tokens, cost }: JsonObject): Spent {
  const { input, output, reasoning, cache } = objectIn(tokens);
  return {
    id: String(id),
    model: textIn(model) ?? UNKNOWN_MODEL,
    requests: 1,
    inputTokens: countIn(input),
    outputTokens: countIn(output) + countIn(reasoning),
    cacheReadTokens: countIn(objectIn(cache).read),
    cacheWriteTokens: countIn(objectIn(cache).write),
    // OpenCode gives 0 for a model whose price it does not know.
    costMicros: Number(cost) > 0 ? countIn(Number(cost) * MICROS_PER_USD) : null,
  };
}

/** OpenCode tries again only after an error that it takes to be passing, and does not say its status. */
export const RETRIED: TurnError = { class: 'transient', code: 'retry' };

export function errorIn({ name, status }: JsonObject): TurnError {
  if (status) return errorOfStatus(status);
  return { class: name === 'ProviderAuthError' ? 'account' : 'unknown', code: textIn(name) ?? 'unknown' };
}
