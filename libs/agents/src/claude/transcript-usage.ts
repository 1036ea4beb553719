import { join } from 'node:path';
import { MICROS_PER_USD, sumOf, tokensIn } from '#domain/run/usage/totals';
import { objectIn, textIn, type JsonObject } from '../common/json.js';
import { countIn, UNKNOWN_MODEL, type Spent } from '../common/usage-listener.js';
import type { UsageFormat } from '../common/usage/usage-files.js';

interface Conversation {
  /** The replies of this launch by their ids, each with the model that was asked for. */
  readonly replies: Map<string, { readonly asked: string; readonly spent: Spent }>;
  /** Claude's totals when it last left the conversation, from which it counts on. */
  earlierTotals?: JsonObject;
  totals?: JsonObject;
  hasPast?: boolean;
}

/** Reads Claude's transcripts. Each reply has its tokens, and the totals at the exit add the cost and side requests. */
export class TranscriptUsage implements UsageFormat {
  readonly marks = ['"usage":{', '"cost-state"'];
  /** An earlier runner may have counted replies that are now too far back to be read. */
  isReadAgain = false;
  private readonly conversations = new Map<unknown, Conversation>();

  subagents({ transcript_path: path }: JsonObject): string {
    return join(String(path).replace(/\.jsonl$/, ''), 'subagents');
  }

  read(record: JsonObject, { isOld }: { readonly isOld: boolean }): Spent[] {
    const conversation: Conversation = this.conversations.get(record.sessionId) ?? { replies: new Map() };
    this.conversations.set(record.sessionId, conversation);
    if (record.type === 'cost-state')
      conversation[conversation.replies.size > 0 ? 'totals' : 'earlierTotals'] = objectIn(record.modelUsage);
    conversation.hasPast ||= isOld;
    const spent = record.type === 'assistant' && !isOld ? replyIn(objectIn(record.message)) : undefined;
    // A reply has a line for each of its parts, and the first may be written before its output is counted.
    const known = spent && conversation.replies.get(spent.id)?.spent;
    if (!spent || tokensIn(spent) <= (known ? tokensIn(known) : 0)) return [];
    conversation.replies.set(spent.id, { asked: plain(textIn(record.requestedModel) ?? spent.model), spent });
    return [spent];
  }

  atExit(): Spent[] {
    return [...this.conversations].flatMap(([id, conversation]) => settled(String(id), conversation, this.isReadAgain));
  }
}

function replyIn({ id, model, usage }: JsonObject): Spent {
  const tokens = objectIn(usage);
  return {
    id: String(id),
    model: textIn(model) ?? UNKNOWN_MODEL,
    requests: 1,
    inputTokens: countIn(tokens.input_tokens),
    outputTokens: countIn(tokens.output_tokens),
    cacheReadTokens: countIn(tokens.cache_read_input_tokens),
    cacheWriteTokens: countIn(tokens.cache_creation_input_tokens),
    costMicros: null,
  };
}

/** A model's name without the size of its context, as in `[1m]`. */
const plain = (model: string) => model.replace(/\[.*\]$/, '');

/** For each model, moves the cost to one more entry, which also has the tokens that no reply accounts for. */
function settled(id: string, { replies, earlierTotals, totals, hasPast }: Conversation, isReadAgain: boolean): Spent[] {
  const totalOf = (all: unknown, name: string, field: string) =>
    sumOf(
      Object.entries(objectIn(all)).filter(([model]) => plain(model) === name),
      ([, figures]) => Number(objectIn(figures)[field]) || 0,
    );
  return [...new Set(Object.keys(totals ?? {}).map(plain))].flatMap((name) => {
    const added = (field: string) => totalOf(totals, name, field) - totalOf(earlierTotals, name, field);
    const own = [...replies.values()].filter(({ asked }) => asked === name).map(({ spent }) => spent);
    const rest = {
      inputTokens: added('inputTokens') - sumOf(own, (each) => each.inputTokens),
      outputTokens: added('outputTokens') - sumOf(own, (each) => each.outputTokens),
      cacheReadTokens: added('cacheReadInputTokens') - sumOf(own, (each) => each.cacheReadTokens),
      cacheWriteTokens: added('cacheCreationInputTokens') - sumOf(own, (each) => each.cacheWriteTokens),
    };
    // Totals that may include an earlier launch's, or that lack some of this one's, say nothing certain of it.
    const mayBeCounted = isReadAgain || (hasPast && !earlierTotals);
    const isInDoubt = Object.values(rest).some((count) => count < 0 || (count > 0 && mayBeCounted));
    const costMicros = countIn(added('costUSD') * MICROS_PER_USD);
    if (isInDoubt || costMicros === 0) return [];
    const model = own.at(-1)?.model ?? name;
    return [
      ...own.map((spent) => (spent.model === model ? { ...spent, costMicros: 0 } : spent)),
      { id: `${id} ${name}`, model, requests: 0, ...rest, costMicros },
    ];
  });
}
