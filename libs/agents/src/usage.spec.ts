import { appendFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { byModel } from '#domain/run/usage/totals';
import { spent } from '../../domain/test/usage.js';
import { clock, prepare, readJson, root, runHook, usage, write } from '../test/launch.js';
import { turnIn } from './acp/usage.js';
import { errorOfStatus } from './common/usage-listener.js';
import { errorIn, stepIn } from './opencode/usage.js';
import { QWEN_TRANSCRIPT } from './qwen/usage.js';

const totals = () => byModel([...usage.replies.values()]);
const lines = (...records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');
const [OLD, NEW] = [new Date(-1000).toISOString(), '2100-01-01T00:00:00Z'];

function sendLogs(url, ...records) {
  const logRecords = records.map((record) => ({
    attributes: Object.entries(record).map(([key, value]) => ({
      key,
      // The protocol allows a number to be written as text.
      value: typeof value === 'number' ? { intValue: String(value) } : { stringValue: value },
    })),
  }));
  return fetch(url, { method: 'POST', body: JSON.stringify({ resourceLogs: [{ scopeLogs: [{ logRecords }] }] }) });
}

describe('Claude Code', () => {
  const reply = (id, output_tokens, more = {}) => ({
    ...{ type: 'assistant', sessionId: 's', timestamp: NEW, requestedModel: 'asked[1m]' },
    message: { id, model: 'large', usage: { input_tokens: 10, output_tokens } },
    ...more,
  });
  const exit = (inputTokens, outputTokens, costUSD) => ({
    type: 'cost-state',
    sessionId: 's',
    modelUsage: { 'asked[1m]': { inputTokens, outputTokens, costUSD } },
  });
  async function launch(args, env = {}, more = {}) {
    const launched = await prepare('claude', ['claude', ...args], env, more);
    const { hooks } = readJson(launched.argv[launched.argv.indexOf('--settings') + 1]);
    const hook = (event, payload = {}) =>
      runHook(hooks[event][0].hooks[0].command, {
        hook_event_name: event,
        transcript_path: join(root, 's.jsonl'),
        ...payload,
      });
    await hook('SessionStart');
    return { ...launched, hook, url: launched.env.OTEL_EXPORTER_OTLP_LOGS_ENDPOINT };
  }

  it('has each reply counted once, at its highest, with those of sub-agents, and its cost at the exit', async () => {
    const file = write('s.jsonl', lines(reply('1', 1), reply('1', 50), reply('1', 1)));
    const claude = await launch(['-p']);
    expect([claude.url, totals()]).toEqual([undefined, []]);
    clock.advanceTo(1000);
    expect(totals()).toEqual([spent(10, { outputTokens: 50 })]);
    write('s/subagents/workflows/agent-1.jsonl', lines(reply('2', 5)));
    appendFileSync(file, lines(exit(23, 56, 0.25)));
    claude.close();
    expect(totals()).toEqual([spent(23, { outputTokens: 56, requests: 2, costMicros: 250_000 })]);
  });

  it.each([
    ['its totals went on from the earlier ones', [exit(10, 9, 1)], exit(20, 14, 1.5), 500_000],
    ['its totals began again', [], exit(10, 5, 0.5), 500_000],
    ['it cannot be told what its totals include', [], exit(20, 14, 1.5), null],
  ])('is not charged for the past of a resumed conversation, when %s', async (_, earlier, last, costMicros) => {
    write('s.jsonl', lines(reply('0', 9, { timestamp: OLD }), ...earlier, reply('1', 5), last));
    (await launch(['-p'])).close();
    expect(totals()).toEqual([spent(10, { outputTokens: 5, costMicros })]);
  });

  it('is counted from its telemetry alone once that has called in, and a batch that is sent again adds nothing', async () => {
    write('s.jsonl', lines(reply('1', 50)));
    const claude = await launch([]);
    const request = { 'event.name': 'api_request', model: 'large', input_tokens: 10, cost_usd_micros: 68 };
    for (const sequence of [1, 1, 2]) await sendLogs(claude.url, { ...request, 'event.sequence': sequence });
    clock.advanceTo(60_000);
    claude.close();
    expect(totals()).toEqual([spent(20, { requests: 2, costMicros: 136 })]);
  });

  it('is counted from its transcript alone if its telemetry stays silent', async () => {
    write('s.jsonl', lines(reply('1', 50)));
    const claude = await launch([]);
    clock.advanceTo(15_000);
    await sendLogs(claude.url, { 'event.name': 'api_request', model: 'large', input_tokens: 10 });
    expect(totals()).toEqual([spent(10, { outputTokens: 50 })]);
  });

  it.each([
    ['the environment', { OTEL_EXPORTER_OTLP_ENDPOINT: 'http://collector.invalid' }, undefined],
    ["the user's settings", {}, '.claude/settings.json'],
    ['local settings', {}, '.claude/settings.local.json'],
  ])('keeps the telemetry that is set up in %s, and under a limit is read at each hook', async (_, env, file) => {
    if (file) write(file, { env: { CLAUDE_CODE_ENABLE_TELEMETRY: '1' } });
    write('s.jsonl', lines(reply('1', 50)));
    const claude = await launch([], env, { limited: true });
    expect(Object.keys(claude.env).filter((name) => /OTEL|TELEMETRY/.test(name))).toEqual(Object.keys(env));
    expect(totals()).toHaveLength(1);
  });

  it('is not launched under a limit if its hooks are off', () =>
    expect(prepare('claude', ['claude', '--bare'], {}, { limited: true })).rejects.toThrow(
      /could not read its usage.*--bare/,
    ));

  it("has a failed turn classed by its field, and never by its text or a sub-agent's", async () => {
    const { hook } = await launch([]);
    await hook('StopFailure', { error: 'rate_limit', agent_id: 'sub' });
    for (const error of ['rate_limit', 'model_not_found', 'billing_error', undefined])
      await hook('StopFailure', { error, error_details: '429 rate limit' });
    expect(usage.errors.map((error) => error.class)).toEqual(['transient', 'model_refused', 'account', 'unknown']);
  });
});

it("counts a Codex thread's own new replies with their cached tokens apart, and classes its errors", async () => {
  const record = (response_id, thread_id, timestamp = NEW) => ({
    ...{ timestamp, type: 'token_usage_record' },
    payload: { response_id, thread_id, model: 'large', usage: { input_tokens: 50, cached_input_tokens: 40 } },
  });
  const failed = (codex_error_info) => ({ payload: { type: 'task_complete', error: { codex_error_info } } });
  const errors = [{ http_connection_failed: { http_status_code: 401 } }, 'internal_server_error', 'other'].map(failed);
  const records = [record('old', 'own-id', OLD), record('copied', 'parent-id'), record('new', 'own-id'), ...errors];
  const codex = await prepare('codex', ['codex', 'exec']);
  const flag = codex.argv.find((word) => word.startsWith('hooks.SessionStart='));
  const transcript_path = write('rollout-own-id.jsonl', lines(...records));
  await runHook(JSON.parse(/command=(".*"),timeout/.exec(flag)[1]), { transcript_path });
  codex.close();
  expect(totals()).toEqual([spent(10, { cacheReadTokens: 40 })]);
  expect(usage.errors.map((error) => error.class)).toEqual(['account', 'transient', 'unknown']);
});

describe('Gemini CLI', () => {
  it.each([
    ['.gemini/settings.json', { telemetry: { enabled: true } }],
    ['.gemini/.env', 'export GEMINI_TELEMETRY_ENABLED=true\n'],
  ])('keeps the telemetry that is set up in %s, and is counted from its transcript', async (file, content) => {
    write(file, content);
    const gemini = await prepare('gemini');
    expect(Object.keys(gemini.env).filter((name) => /OTEL|TELEMETRY/.test(name))).toEqual([]);
    const extensions = join(root, '.gemini/extensions');
    const { hooks } = readJson(join(extensions, readdirSync(extensions)[0], 'hooks/hooks.json'));
    const reply = {
      id: '1',
      type: 'gemini',
      model: 'large',
      tokens: { input: 50, cached: 40, output: 1, thoughts: 2 },
    };
    const transcript_path = write('chat.jsonl', lines(reply, { ...reply, toolCalls: [] }));
    await runHook(hooks.SessionStart[0].hooks[0].command, { transcript_path }, gemini.env);
    gemini.close();
    expect(totals()).toEqual([spent(10, { cacheReadTokens: 40, outputTokens: 3 })]);
  });

  it('has failed a turn only if its last try failed', async () => {
    const gemini = await prepare('gemini');
    const url = `${gemini.env.GEMINI_TELEMETRY_OTLP_ENDPOINT}/v1/logs`;
    const failure = (status_code) => ({ 'event.name': 'gemini_cli.api_error', role: 'main', status_code });
    await sendLogs(url, failure(429), { 'event.name': 'gemini_cli.api_response', role: 'main' });
    gemini.idle();
    clock.advanceTo(2000);
    await sendLogs(url, failure(500), failure(401));
    gemini.close();
    expect(usage.errors).toEqual([{ class: 'account', code: '401' }]);
  });
});

it("finds Copilot's events by its session, and counts its cached tokens apart", async () => {
  const used = { model: 'large', inputTokens: 50, outputTokens: 3, cacheReadTokens: 40, cost: 1 };
  write(
    '.copilot/session-state/s/events.jsonl',
    lines({ type: 'session.usage_record', id: '1', data: { usage: used } }),
  );
  const copilot = await prepare('copilot');
  const { hooks } = readJson(join(copilot.argv[1].replace('--plugin-dir=', ''), 'hooks.json'));
  await runHook(hooks.sessionStart[0].bash, { sessionId: 's' });
  copilot.close();
  expect(totals()).toEqual([spent(10, { cacheReadTokens: 40, outputTokens: 3 })]);
});

it("counts Qwen's reasoning once", () => {
  const counts = {
    input_token_count: 50,
    cached_content_token_count: 40,
    output_token_count: 5,
    thoughts_token_count: 2,
  };
  const uiEvent = { 'event.name': 'qwen-code.api_response', model: 'large', ...counts, total_token_count: 55 };
  expect(QWEN_TRANSCRIPT.read({ subtype: 'ui_telemetry', systemPayload: { uiEvent } }, {})).toMatchObject([
    spent(10, { cacheReadTokens: 40, outputTokens: 5 }),
  ]);
});

it.each([
  ['claude-agent-acp', [spent(50, { cacheReadTokens: 40, outputTokens: 3, costMicros: 20_000 })]],
  ['gemini-cli', [spent(10, { cacheReadTokens: 40, outputTokens: 5, costMicros: 20_000 })]],
  ['OpenCode', []],
])('counts a turn over ACP as %s means it', (agent, expected) => {
  const reply = { usage: { inputTokens: 50, cachedReadTokens: 40, outputTokens: 3, thoughtTokens: 2 } };
  expect(turnIn({ agent, model: 'large', reply, costUsd: 0.02 })).toMatchObject(expected);
});

it("takes OpenCode's cost of 0 for no price, and a figure that is none for 0", () => {
  const step = { id: '1', model: 'large', tokens: { input: 10, output: -5, reasoning: 2, cache: { read: {} } } };
  expect(stepIn({ ...step, cost: 0 })).toEqual({ id: '1', ...spent(10, { outputTokens: 2 }) });
  expect(stepIn({ ...step, cost: 0.00495 }).costMicros).toBe(4950);
  expect(errorIn({ name: 'ProviderAuthError' }).class).toBe('account');
});

it.each([
  ['transient', [408, 429, 500, 529]],
  ['account', [401, 402, 403]],
  ['model_refused', [404]],
  ['unknown', [400, 413, undefined, 'Too Many Requests']],
])('classes as %s the statuses %j', (kind, statuses) =>
  expect(new Set(statuses.map((status) => errorOfStatus(status).class))).toEqual(new Set([kind])),
);
