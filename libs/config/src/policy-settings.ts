import { misreadingsIn } from '#domain/policy/foreign-syntax';
import type { Rule } from '#domain/policy/policy';
import type { PolicySettings } from '#domain/policy/tighten';
import type { PoliciesBlock } from './policy-schema.js';
import type { Problems } from './problems.js';

/** Leaves out what is undefined, so that spreading the result overrides only what a file states. */
function stated<T extends object>(values: T): Partial<T> {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined)) as Partial<T>;
}

/** A warning for each pattern that seems to be written for another tool. */
export function patternNotices(rules: readonly Rule[], problems: Problems): string[] {
  return rules.flatMap((rule, index) =>
    misreadingsIn(rule).map(({ matcher, at, message }) =>
      problems.describe(['policies', 'rules', index, 'match', matcher, at], message),
    ),
  );
}

/** Converts a file's `policies` block to the domain's types. */
export function settingsIn(block: PoliciesBlock): PolicySettings {
  const { guardrails = {} } = block;
  return {
    rules: block.rules?.map(ruleOf) ?? [],
    ...stated({
      defaultAction: block.default_action,
      dryRun: block.dry_run,
      unasked: block.unasked,
      requireGate: block.require_gate,
    }),
    guardrails: stated({
      destructive: guardrails.block_destructive,
      exfiltration: guardrails.block_exfiltration,
      sensitivePaths: guardrails.block_sensitive_paths,
      outsideWorkspace: guardrails.block_outside_workspace,
      workspaceRoot: guardrails.workspace_root || undefined,
      blockedPatterns: guardrails.blocked_patterns,
    }),
    limits: stated({
      maxConsecutive: block.max_consecutive_auto_decisions,
      perMinute: block.rate_limit_per_minute,
      repeatWindowMs: block.repeat_window,
      denyUnansweredAfterMs: block.unanswered?.after,
    }),
  };
}

function ruleOf({
  name,
  match,
  action,
  reason,
  choose,
  lifts,
  covers,
  approvals,
}: NonNullable<PoliciesBlock['rules']>[number]): Rule {
  const {
    event_types,
    agent_ids,
    risk_levels,
    text_regex,
    command_regex,
    path_regex,
    read_only,
    in_workspace,
    ...sameNames
  } = match;
  const renamed = {
    eventTypes: event_types,
    agentIds: agent_ids,
    riskLevels: risk_levels,
    textRegex: text_regex,
    commandRegex: command_regex,
    pathRegex: path_regex,
    readOnly: read_only,
    inWorkspace: in_workspace,
  };
  return {
    name,
    match: { ...sameNames, ...stated(renamed) },
    action,
    ...stated({ reason, choose, lifts, covers, approvals }),
  };
}
