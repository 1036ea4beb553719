import { join } from 'node:path';
import type { LaunchSpec } from '#domain/launch';
import type { ErrorClass } from '#domain/run/model/usage';
import type { CommandLine } from '../common/command-line.js';
import { objectIn, readSettings, textIn, type JsonObject } from '../common/json.js';
import { bypassingProxy, type LaunchContext } from '../common/launch.js';
import { countIn, UNKNOWN_MODEL, type Spent, type TurnError } from '../common/usage-listener.js';
import { serveTelemetry } from '../common/usage/telemetry.js';
import { UsageFiles } from '../common/usage/usage-files.js';
import { allSettings, type UsersSettings } from './hooks-off.js';
import { TranscriptUsage } from './transcript-usage.js';

const TELEMETRY_VARIABLE = /^(?:OTEL_|CLAUDE_CODE_ENABLE_TELEMETRY$|BETA_TRACING_ENDPOINT$)/;
/** Set in Claude's settings, one of these would outrank Belay's exemption for loopback. */
const PROXY_VARIABLE = /^(?:https?|all|no)_proxy$/i;

const ERRORS: ReadonlyMap<string, ErrorClass> = new Map([
  ['rate_limit', 'transient'],
  ['overloaded', 'transient'],
  ['server_error', 'transient'],
  ['model_not_found', 'model_refused'],
  ['authentication_failed', 'account'],
  ['oauth_org_not_allowed', 'account'],
  ['billing_error', 'account'],
]);

/**
 * Claude's telemetry has each request's cost at once, where its transcript has the cost only at the exit. But it slows
 * a short headless job, which goes without it unless it has a limit, is watched as a task, or keeps no transcript.
 */
export async function meterClaude(
  spec: LaunchSpec,
  command: CommandLine,
  users: UsersSettings,
  context: LaunchContext,
): Promise<{ files: UsageFiles; env: LaunchSpec['env']; isMetered: boolean }> {
  const keepsTranscript = !command.flag('--no-session-persistence');
  const isWanted = !context.headless || context.limited || spec.task !== undefined || !keepsTranscript;
  const isFree = isWanted && !(await hasOwnTelemetry(spec, users));
  const transcript = new TranscriptUsage();
  context.onResume(() => (transcript.isReadAgain = true));
  if (!context.notes.once('usesTelemetry', () => isFree))
    return { files: new UsageFiles(context, transcript), env: spec.env, isMetered: keepsTranscript };
  const telemetry = await serveTelemetry(context, requestIn);
  const env = {
    ...bypassingProxy(spec.env),
    CLAUDE_CODE_ENABLE_TELEMETRY: '1',
    OTEL_LOGS_EXPORTER: 'otlp',
    OTEL_EXPORTER_OTLP_LOGS_PROTOCOL: 'http/json',
    OTEL_EXPORTER_OTLP_LOGS_ENDPOINT: telemetry.url,
    OTEL_LOGS_EXPORT_INTERVAL: telemetry.delay,
  };
  return { files: new UsageFiles(context, transcript, telemetry), env, isMetered: true };
}

async function hasOwnTelemetry({ cwd, env }: LaunchSpec, users: UsersSettings): Promise<boolean> {
  const state = await readSettings(join(env.CLAUDE_CONFIG_DIR ?? env.HOME ?? '/', '.claude.json'));
  const all = [state, ...(await allSettings(cwd, users))];
  const inSettings = all.flatMap((settings) => Object.keys(objectIn(settings?.env)));
  return (
    [...Object.keys(env), ...inSettings].some((name) => TELEMETRY_VARIABLE.test(name)) ||
    inSettings.some((name) => PROXY_VARIABLE.test(name)) ||
    all.some((settings) => settings?.otelHeadersHelper !== undefined)
  );
}

function requestIn(record: JsonObject): Spent[] {
  if (record['event.name'] !== 'api_request') return [];
  const cost = record.cost_usd_micros ?? Number(record.cost_usd) * 1e6;
  return [
    {
      id: JSON.stringify([record['session.id'], record['event.timestamp'], record['event.sequence']]),
      model: textIn(record.model) ?? UNKNOWN_MODEL,
      requests: 1,
      inputTokens: countIn(record.input_tokens),
      outputTokens: countIn(record.output_tokens),
      cacheReadTokens: countIn(record.cache_read_tokens),
      cacheWriteTokens: countIn(record.cache_creation_tokens),
      costMicros: countIn(cost) || null,
    },
  ];
}

/** Takes a `StopFailure`. */
export function errorIn({ error }: JsonObject): TurnError {
  const code = textIn(error) ?? 'unknown';
  return { class: ERRORS.get(code) ?? 'unknown', code };
}
