import type { Actor } from '../../actor.js';
import { ruleIdFor } from '../../ids.js';
import type { Match } from '../../policy/policy.js';
import {
  isSameMatch,
  holdsIn,
  type ProjectRules,
  type RememberedRule,
  type RememberScope,
  ruleNameOf,
} from '../../policy/remembered-rule.js';
import type { DecisionDraft } from '../evolve/decision-draft.js';
import type { CommandOf, Refused } from '../model/commands.js';
import { phaseOf, type Prompt, type Run, type Session } from '../model/state.js';
import { rememberedFor } from './judge-in-session.js';
import { awaitingPolicy, escalateToPerson } from './prompts.js';

const withMatch = (rules: readonly RememberedRule[], wanted: Match) =>
  rules.find(({ match }) => isSameMatch(match, wanted));

export function rememberRefusal({ agent }: Session, { proposal, approvals }: Prompt, scope: RememberScope): Refused {
  if (!proposal || approvals) return 'not_rememberable';
  return scope === 'project' && !agent.project ? 'project_unknown' : undefined;
}

/** Journals each rule that was proposed with the prompt, unless it already holds as widely. */
export function remember(
  draft: DecisionDraft,
  session: Session,
  prompt: Prompt,
  scope: RememberScope,
  actor: Actor,
): void {
  const { agentId, project = null } = session.agent;
  const known = rememberedFor(draft.run, session).filter((rule) => scope === 'run' || rule.scope === scope);
  const made = { by: actor.name, at: new Date(draft.now).toISOString(), runId: draft.run.id, promptId: prompt.id };
  for (const match of prompt.proposal ?? []) {
    if (withMatch(known, match)) continue;
    const id = ruleIdFor(draft.run.id, draft.run.seq + 1);
    const remembered = { id, scope, match, ...made, project: scope === 'project' ? project : null };
    draft.add({ type: 'RuleRemembered', data: { agentId, promptId: prompt.id, remembered, actor } });
  }
}

/**
 * Gives the policy the waiting prompts whose whole proposal is now remembered. Their raw questions are not kept, but a
 * proposal was shown to allow its question, and that stands until the policy changes.
 */
export function releaseRememberedPrompts(draft: DecisionDraft): void {
  for (const session of draft.run.sessions) {
    const rules = rememberedFor(draft.run, session);
    for (const prompt of session.prompts) {
      const { id: promptId, proposal, offer, overtakenBy } = prompt;
      const covering = proposal?.map((match) => withMatch(rules, match)) ?? [];
      const [first] = covering;
      if (!first || covering.includes(undefined) || overtakenBy || phaseOf(prompt, session) !== 'pending') continue;
      const verdict = {
        action: 'allow',
        proposedAction: 'allow',
        rule: ruleNameOf(first),
        reason: 'remembered',
      } as const;
      const evaluation = { ...verdict, automatic: true, dryRun: false, ...offer };
      draft.add({ type: 'PromptEvaluated', data: { agentId: session.agent.agentId, promptId, ...evaluation } });
    }
  }
}

/** A project's rule is forgotten where it is stored, and leaves the run with the next `SyncProjectRules`. */
export function forgetRunRule(draft: DecisionDraft, { actor, ruleId }: CommandOf<'ForgetRule'>): Refused {
  if (!draft.run.remembered.some(({ id, scope }) => id === ruleId && scope === 'run')) return 'rule_unknown';
  forget(draft, ruleId, actor);
  return undefined;
}

function forget(draft: DecisionDraft, ruleId: string, actor: Actor | undefined): void {
  draft.add({ type: 'RuleForgotten', data: { ruleId, ...(actor && { actor }) } });
  for (const session of draft.run.sessions) {
    for (const prompt of awaitingPolicy(session))
      if (prompt.evaluation?.reason === 'remembered') escalateToPerson(draft, session, prompt, 'policy_changed');
  }
}

/** How the run's copy of its projects' rules differs from the stored ones. */
export function projectRuleChanges({ remembered, sessions }: Run, { rules }: ProjectRules) {
  const [held, stored] = [remembered, rules].map((list) => new Set(list.map(({ id }) => id)));
  return {
    added: rules.filter((rule) => !held?.has(rule.id) && sessions.some(({ agent }) => holdsIn(rule, agent.project))),
    gone: remembered.filter(({ id, scope }) => scope === 'project' && !stored?.has(id)),
  };
}

/** Copies the stored rules into the journal, so that a replay needs nothing else. */
export function syncProjectRules(draft: DecisionDraft, stored: ProjectRules): void {
  const { added, gone } = projectRuleChanges(draft.run, stored);
  for (const rule of gone) forget(draft, rule.id, stored.forgotten.find(({ id }) => id === rule.id)?.actor);
  if (added.length === 0) return;
  draft.add({ type: 'ProjectRulesLoaded', data: { rules: added } });
  releaseRememberedPrompts(draft);
}
