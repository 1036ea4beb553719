import type { ErrorClass } from '#domain/run/model/usage';
import { objectIn, textIn, type JsonObject } from '../common/json.js';
import type { LaunchContext } from '../common/launch.js';
import { countIn, errorOfStatus, UNKNOWN_MODEL, type Spent, type TurnError } from '../common/usage-listener.js';
import { UsageFiles } from '../common/usage/usage-files.js';

const ERRORS: ReadonlyMap<string, ErrorClass> = new Map([
  ['internal_server_error', 'transient'],
  ['server_overloaded', 'transient'],
  ['rate_limit_exceeded', 'transient'],
  ['http_connection_failed', 'transient'],
  ['response_stream_connection_failed', 'transient'],
  ['response_stream_disconnected', 'transient'],
  ['response_too_many_failed_attempts', 'transient'],
  ['unauthorized', 'account'],
  ['usage_limit_exceeded', 'account'],
]);

/** Codex and each of its sub-agents has a rollout file, with a record for each reply and for the end of each turn. */
export function meterCodex(context: LaunchContext): (payload: JsonObject) => void {
  const ofSubagents = new Set<unknown>();
  const since = context.clock.now();
  const files = new UsageFiles(context, {
    marks: ['"token_usage_record"', '"codex_error_info"'],
    read({ type, payload, timestamp }, { path, isOld }) {
      const record = objectIn(payload);
      if (isOld) return [];
      const isReported = Date.parse(String(timestamp)) < since;
      if (record.type === 'task_complete' && record.error && !isReported && !ofSubagents.has(path))
        context.usage.turnFailed(errorIn(objectIn(record.error).codex_error_info));
      // A fork begins with a copy of another thread's records, under new times.
      return type === 'token_usage_record' && path.includes(String(record.thread_id)) ? [replyIn(record)] : [];
    },
  });
  return (payload) => {
    if (payload.agent_id) ofSubagents.add(payload.transcript_path);
    files.follow(payload);
  };
}

function replyIn({ response_id: id, thread_token_usage: soFar, model, usage }: JsonObject): Spent {
  const tokens = objectIn(usage);
  const [cacheReadTokens, cacheWriteTokens] = [
    countIn(tokens.cached_input_tokens),
    countIn(tokens.cache_write_input_tokens),
  ];
  return {
    // Some providers give every reply the same id.
    id: `${String(id)} ${countIn(objectIn(soFar).total_tokens)}`,
    model: textIn(model) ?? UNKNOWN_MODEL,
    requests: 1,
    inputTokens: countIn(countIn(tokens.input_tokens) - cacheReadTokens - cacheWriteTokens),
    outputTokens: countIn(tokens.output_tokens),
    cacheReadTokens,
    cacheWriteTokens,
    costMicros: null,
  };
}

/** It is a name, or an object with a name for its one key. */
function errorIn(info: unknown): TurnError {
  const [name, details] = Object.entries(objectIn(info))[0] ?? [textIn(info) ?? 'unknown'];
  const { http_status_code: status } = objectIn(details);
  return status ? errorOfStatus(status) : { class: ERRORS.get(name) ?? 'unknown', code: name };
}
