import { findRepositoryConfig } from '#contracts/config/config-file';
import { tightenPlanLimits } from '#contracts/config/repository-config';
import { readPlan } from '#contracts/plans/read-plan';
import { DEFAULT_PLAN_LIMITS } from '#domain/plan/limits';
import type { AdmittedPlan } from '#domain/plan/plan';
import { Redactor, secretsIn } from '#domain/redaction/redactor';
import { configOf } from '../launcher/setup.js';
import type { Settings } from '../settings.js';
import type { PlanFile } from './saved-plans.js';

/** Reads a plan as the server will, so that a bad one starts nothing. Another server's limits and agents are left to it. */
export function admitLocally(
  settings: Settings,
  file: PlanFile,
  params: Readonly<Record<string, string>>,
  cwd = process.cwd(),
): { plan: AdmittedPlan; redactor: Redactor } {
  const config = configOf(settings);
  const context =
    settings.url === undefined
      ? { limits: tightenPlanLimits(findRepositoryConfig(cwd), config.plans).limits, agents: config.agents }
      : { limits: { ...DEFAULT_PLAN_LIMITS, size: 'unrestricted' as const }, agents: undefined };
  const redactor = new Redactor([...config.secrets, ...secretsIn(process.env), ...secretsIn(params)]);
  return { plan: readPlan(file, { ...context, params }), redactor };
}
