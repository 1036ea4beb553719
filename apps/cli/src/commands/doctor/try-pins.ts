import { judgePins } from '#domain/projections/views/judge-pins';
import { PIN_TRIAL } from '#domain/run/model/plan';
import { NO_PROFILE } from '#domain/run/plans/limits';
import { launchOnServer } from '../../client/choose-server.js';
import { launchBody } from '../../client/launch-body.js';
import type { Settings } from '../../client/settings.js';
import { followPlan } from '../plans/follow-plan.js';
import type { CheckResult } from './check-result.js';

/** Many requests at once would draw rate limits, which say nothing of a model. */
const BUDGET = { max_workers: 2, max_retries: 0, max_wall_seconds: 180, stall_seconds: 60 };
const PROMPT = 'This only tests the connection. Use no tool, and reply with the one word OK.';
const PROMPT_TIMEOUT_MS = 30_000;

/** Runs a plan with a task for each model, since only the agent has the key and knows the provider. */
export async function tryPins(settings: Settings, agent: string, models: readonly string[]): Promise<CheckResult[]> {
  const tasks = [...new Set(models)].map((model, at) => ({
    id: `model-${at + 1}`,
    agent,
    model,
    prompt: PROMPT,
    instructions: false,
  }));
  if (tasks.length === 0) return [];
  const plan = { path: PIN_TRIAL, text: JSON.stringify({ verify: false, budget: BUDGET, tasks }) };
  const { machine, cwd, env, config } = launchBody(settings);
  const body = { machine, cwd, env, config, plan, profile: NO_PROFILE, promptTimeoutMs: PROMPT_TIMEOUT_MS };
  const { server, launched } = await launchOnServer(settings, {
    config,
    outlivesUs: false,
    cancelled: new AbortController().signal,
    send: (gateway) => gateway.post('/api/plans', { body }),
  });
  try {
    const ended = await followPlan(settings, { gateway: server.gateway, runId: launched?.runId ?? '' });
    return judgePins(ended.tasks);
  } finally {
    await server.release();
  }
}
