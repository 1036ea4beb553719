import { plannedTask, planVersionOf } from '#config/plans/plan-tasks';
import type { PlanTools } from '#config/plans/submitted-plan';
import type { LaunchManifest, ManifestAgent } from '#contracts/messages/common';
import type { Isolation } from '#domain/grants';
import { DEFAULT_SIZE, DIRECT_TERMINAL } from '#domain/launch';
import { isInside } from '#domain/policy/path-glob';
import { fitsWildcard } from '#domain/policy/wildcard';
import type { ValidPlan, ValidTask } from '#domain/run/model/plan';
import { escapeMentions } from '#domain/run/plans/briefing';
import { grantsWithin } from '#domain/run/submissions/submissions';
import type { Root, SandboxSettings } from '#domain/sandbox-settings';
import type { ToolCaller } from '../ports/tools.js';
import { real } from '../sandbox/mounts.js';

export interface Placement {
  readonly cwd: string;
  readonly workers: number;
  /** The submitter's worktree. */
  readonly isolation: Isolation | null;
}

/** Launches each task as its submitter was launched: with its variables, its sandbox and the hooks that follow it. */
export function submittedManifest(
  { agentId, spec, manifest }: ToolCaller,
  tools: PlanTools,
  plan: ValidPlan,
  { cwd, workers, isolation }: Placement,
): LaunchManifest {
  const { patterns, secrets, recordingBytesMax, keepsChanges } = spec;
  // Hooks get the run's variables, so the submitter's own ones go with each task.
  const own = Object.entries(spec.env).filter(([name, value]) => (manifest.env ?? process.env)[name] !== value);
  const sandbox = spec.sandbox && keptOutOf(isolation, spec.sandbox);
  const agentFor = (valid: ValidTask): ManifestAgent => {
    const { task, env, ...agent } = plannedTask(valid, plan, cwd, tools);
    const limits = { ...tools.limits, grants: grantsWithin(tools.limits.grants, valid.grants) };
    return {
      ...agent,
      env: { ...Object.fromEntries(own), ...env },
      task: task && { ...task, prompt: task.prompt && escapeMentions(task.prompt), ...(isolation && { isolation }) },
      ...(sandbox && { sandbox }),
      ...(valid.grants.includes('mcp') && { tools: { plans: { ...tools, limits } satisfies PlanTools } }),
    };
  };
  const hooks = manifest.hooks.filter(({ agent }) => agent === null || fitsWildcard(agent, agentId));
  return {
    agents: plan.tasks.map(agentFor),
    // No person's terminal follows a task.
    env: manifest.env && Object.fromEntries(Object.entries(manifest.env).filter(([name]) => name !== DIRECT_TERMINAL)),
    cwd: manifest.cwd,
    hooks: hooks.map((hook) => ({ ...hook, agent: null })),
    size: DEFAULT_SIZE,
    followed: false,
    workers,
    patterns,
    secrets,
    recordingBytesMax,
    keepsChanges,
    ...planVersionOf(plan),
  };
}

/** A task cannot write to its plan's checkout. The checkout of a plan that it submits is its worktree, so that needs saying. */
function keptOutOf(isolation: Isolation | null, sandbox: SandboxSettings): SandboxSettings {
  if (!isolation) return sandbox;
  const overlaps = ({ path }: Root) => {
    const source = real(path) ?? path;
    return isInside(source, isolation.checkout) || isInside(isolation.checkout, source);
  };
  return { ...sandbox, read: [...sandbox.read, ...sandbox.write.filter(overlaps)] };
}
