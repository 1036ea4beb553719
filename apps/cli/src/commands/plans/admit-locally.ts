import { findRepositoryConfig } from '#config/config-file';
import { type PlanContext, readPlan } from '#config/plans/read-plan';
import { tightenPlanLimits } from '#config/repository-config';
import { Redactor, secretsIn } from '#domain/redaction/redactor';
import type { ValidPlan } from '#domain/run/model/plan';
import { DEFAULT_PLAN_LIMITS } from '#domain/run/plans/limits';
import { configOf } from '../../client/server-options.js';
import type { Settings } from '../../client/settings.js';
import { printNotice } from '../../output/print.js';
import type { PlanFile } from './saved-plans.js';

export type Params = Readonly<Record<string, string>>;

/** Reads a plan as the server will, so that a bad one starts nothing. With --url, only that server checks limits and agents. */
export function admitLocally(
  settings: Settings,
  file: PlanFile,
  params: Params,
  { cwd = process.cwd(), ...choices }: Pick<PlanContext, 'resumed' | 'profile'> & { readonly cwd?: string } = {},
): { plan: ValidPlan; redactor: Redactor } {
  const config = configOf(settings);
  const own = settings.url === undefined ? tightenPlanLimits(findRepositoryConfig(cwd), config.plans) : undefined;
  const context = own
    ? { limits: own.limits, agents: config.agents, prices: config.prices, ...choices }
    : { limits: { ...DEFAULT_PLAN_LIMITS, size: 'unrestricted' as const }, agents: undefined };
  const redactor = new Redactor([...config.secrets, ...secretsIn(process.env), ...secretsIn(params)]);
  try {
    return { plan: readPlan(file, { ...context, params }), redactor };
  } catch (error) {
    // A repository's limit that was ignored may explain the error. The server, which would say so, is never reached.
    own?.notices.forEach(printNotice);
    throw error;
  }
}
