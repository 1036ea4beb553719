import { isDeepStrictEqual } from 'node:util';
import type { Spent, UsageListener } from '#agents';
import { displayLine } from '#domain/redaction/display';
import type { ModelUsage } from '#domain/run/model/usage';
import { byModel, tokensIn } from '#domain/run/usage/totals';
import type { ProcessContext } from './question-reports.js';

const NAME_CHARS = 100;
/** The agent names its models, so past this many they are counted as one. */
const MODELS_MAX = 32;
const OTHER_MODELS = '(other)';
/** Only the latest replies can be corrected. */
const REPLIES_KEPT = 10_000;

/** Adds up one process's replies, each once, and reports its totals whenever they change. */
export function usageMeter(
  {
    agentId,
    process,
    secrets,
    notes,
    report,
  }: Pick<ProcessContext, 'agentId' | 'process' | 'secrets' | 'notes' | 'report'>,
  onProgress: () => void,
): Omit<UsageListener, 'requestFailed'> {
  const noted = notes.at('replies');
  const replies = new Map(noted.values<ModelUsage>());
  const names = new Map<string, string>();
  let older = notes.get<readonly ModelUsage[]>('olderReplies') ?? [];
  let reported: readonly ModelUsage[] = byModel([...older, ...replies.values()]);
  const shown = (text: string) => displayLine(secrets.redactor.redact(text), NAME_CHARS);
  const keep = ({ id, ...reply }: Spent) => {
    if (!names.has(reply.model) && names.size < MODELS_MAX) names.set(reply.model, shown(reply.model));
    // A provider that counts nothing sends zeros, which would read as measured.
    if (tokensIn(reply) > 0 || reply.costMicros)
      replies.set(id, { ...reply, model: names.get(reply.model) ?? OTHER_MODELS });
    noted.set(id, replies.get(id));
    const [oldest] = replies;
    if (!oldest || replies.size <= REPLIES_KEPT) return;
    older = byModel([...older, oldest[1]]);
    replies.delete(oldest[0]);
    noted.set(oldest[0], undefined);
    notes.set('olderReplies', older);
  };
  return {
    spent(batch) {
      if (batch.length === 0) return;
      batch.forEach(keep);
      const models = byModel([...older, ...replies.values()]);
      if (isDeepStrictEqual(models, reported)) return;
      reported = models;
      onProgress();
      report({ type: 'UsageReported', agentId, process, models });
    },
    turnFailed: (error) =>
      report({ type: 'TurnFailed', agentId, process, class: error.class, code: shown(error.code) }),
  };
}
