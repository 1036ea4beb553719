import { basename, dirname, join } from 'node:path';
import type { Cancel } from '#domain/clock';
import type { LaunchSpec } from '#domain/launch';
import { objectIn, readText, textIn, type JsonObject } from '../common/json.js';
import { bypassingProxy, type LaunchContext } from '../common/launch.js';
import { countIn, errorOfStatus, UNKNOWN_MODEL, type Spent, type TurnError } from '../common/usage-listener.js';
import { serveTelemetry } from '../common/usage/telemetry.js';
import { UsageFiles, type UsageFormat } from '../common/usage/usage-files.js';
import type { Settings } from './settings.js';

const TELEMETRY_VARIABLE = /^\s*(?:export\s+)?(?:OTEL_|GEMINI_TELEMETRY_)/m;
/** The record of a failed request can arrive this long after the screen has gone idle. */
const RECORD_TRAILS_MS = 1500;

/** A transcript lacks the requests that choose a model or compress the history, and every error's status. */
const TRANSCRIPT: UsageFormat = {
  marks: ['"tokens":{'],
  subagents: ({ transcript_path: path, session_id: id }) => join(dirname(String(path)), basename(String(id))),
  read({ id, type, model, tokens }, { isOld }) {
    const { input, output, cached, thoughts, tool } = objectIn(tokens);
    return type === 'gemini' && !isOld ? [replyOf(String(id), model, { input, output, cached, thoughts, tool })] : [];
  },
};

/** Has Gemini send its telemetry to Belay, unless the user has set it up for themselves. */
export async function meterGemini(
  spec: LaunchSpec,
  settings: Settings,
  context: LaunchContext,
): Promise<{ files: UsageFiles; env: LaunchSpec['env'] }> {
  const isFree = !(await hasOwnTelemetry(spec, settings));
  if (!context.notes.once('usesTelemetry', () => isFree))
    return { files: new UsageFiles(context, TRANSCRIPT), env: spec.env };
  const lastRequest = reportingFailedTurns(context);
  const telemetry = await serveTelemetry(context, (record) => {
    const event = record['event.name'];
    if (event !== 'gemini_cli.api_response' && event !== 'gemini_cli.api_error') return [];
    const hasFailed = event === 'gemini_cli.api_error';
    if ((record.role ?? 'main') === 'main') lastRequest(hasFailed ? errorOfStatus(record.status_code) : undefined);
    return hasFailed ? [] : [responseIn(record)];
  });
  const env = {
    ...bypassingProxy(spec.env),
    GEMINI_TELEMETRY_ENABLED: 'true',
    GEMINI_TELEMETRY_TARGET: 'local',
    GEMINI_TELEMETRY_OTLP_PROTOCOL: 'http',
    GEMINI_TELEMETRY_OTLP_ENDPOINT: telemetry.url,
    GEMINI_TELEMETRY_LOG_PROMPTS: 'false',
    OTEL_BLRP_SCHEDULE_DELAY: telemetry.delay,
  };
  return { files: new UsageFiles(context, TRANSCRIPT, telemetry), env };
}

/** Gemini reports each failed try, so a turn has failed only if the last one had when Gemini goes idle or exits. */
function reportingFailedTurns(context: LaunchContext): (error: TurnError | undefined) => void {
  let last: TurnError | undefined;
  let cancel: Cancel | undefined;
  const report = () => {
    cancel?.();
    if (last) context.usage.turnFailed(last);
    last = undefined;
  };
  context.onIdle(() => {
    cancel?.();
    cancel = context.clock.after(RECORD_TRAILS_MS, report);
  });
  context.onClose(report);
  return (error) => {
    last = error;
    if (error) context.usage.requestFailed(error);
  };
}

async function hasOwnTelemetry({ cwd, env }: LaunchSpec, settings: Settings): Promise<boolean> {
  const folders = [dirname(settings.folder), cwd];
  for (let folder = cwd; folder !== dirname(folder); folder = dirname(folder)) folders.push(dirname(folder));
  const files = folders.flatMap((folder) => [join(folder, '.env'), join(folder, '.gemini/.env')]);
  const variables = [...Object.keys(env), ...(await Promise.all(files.map(readText)))];
  const isSetUp = ({ enabled, outfile }: JsonObject) => Boolean(enabled) || Boolean(outfile);
  return (
    variables.some((text) => TELEMETRY_VARIABLE.test(text ?? '')) ||
    settings.all('telemetry').some(({ value }) => isSetUp(objectIn(value)))
  );
}

/** Qwen Code's records have the same fields. */
export function responseIn(record: JsonObject): Spent {
  const { prompt_id, duration_ms, total_token_count } = record;
  return replyOf(JSON.stringify([prompt_id, record['event.timestamp'], duration_ms, total_token_count]), record.model, {
    input: record.input_token_count,
    output: record.output_token_count,
    cached: record.cached_content_token_count,
    thoughts: record.thoughts_token_count,
    tool: record.tool_token_count,
  });
}

function replyOf(id: string, model: unknown, { input, output, cached, thoughts, tool }: JsonObject): Spent {
  return {
    id,
    model: textIn(model) ?? UNKNOWN_MODEL,
    requests: 1,
    inputTokens: countIn(countIn(input) - countIn(cached)) + countIn(tool),
    outputTokens: countIn(output) + countIn(thoughts),
    cacheReadTokens: countIn(cached),
    cacheWriteTokens: 0,
    costMicros: null,
  };
}
