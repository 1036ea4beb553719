import { RE2JS } from 're2js';
import { type Grant, GRANTS, type Isolation } from '../grants.js';
import type { PromptKind } from '../question.js';
import { isInside } from './path-glob.js';
import type { Match, Policy, Rule } from './policy.js';

interface GrantedPlan {
  readonly tasks: readonly { readonly id: string; readonly grants: readonly Grant[] }[];
  readonly isolation: Isolation | null;
}

const KINDS: Readonly<Record<Grant, readonly PromptKind[]>> = {
  read: ['read'],
  edit: ['edit', 'write'],
  command: ['command'],
  fetch: ['fetch', 'network'],
  mcp: ['mcp'],
};

/** Narrows a policy to a task's grants, a reloaded policy too. That of an agent which is not a task stays as it is. */
export function policyOfTask(policy: Policy, plan: GrantedPlan | null, agentId: string): Policy {
  const task = plan?.tasks.find(({ id }) => id === agentId);
  return plan && task ? withinGrants(policy, task.grants, plan.isolation) : policy;
}

/** A policy that denies whatever is not granted, whichever of its rules would allow it, and protects the checkout. */
function withinGrants(policy: Policy, grants: readonly Grant[], isolation: Isolation | null): Policy {
  const denials = GRANTS.filter((grant) => !grants.includes(grant)).map((grant): Rule => {
    const unlessItOnlyReads = grant === 'command' && grants.includes('read') && { readOnly: false };
    return { name: `not granted: ${grant}`, match: { kinds: KINDS[grant], ...unlessItOnlyReads }, action: 'deny' };
  });
  if (!isolation) return { ...policy, restrictions: [...policy.restrictions, ...denials] };

  return {
    ...policy,
    guardrails: { ...policy.guardrails, workspaceRoot: movedToTree(policy.guardrails.workspaceRoot, isolation) },
    restrictions: [...policy.restrictions, ...denials, ...keepingOutOf(isolation.checkout)],
  };
}

/** A workspace root in or above the checkout moves to the worktree. Letter case is ignored, as some file systems do. */
function movedToTree(root: string | null, { checkout, tree }: Isolation): string | null {
  if (root === null) return null;
  const [foldedRoot, foldedCheckout] = [root.toLowerCase(), checkout.toLowerCase()];
  if (isInside(foldedCheckout, foldedRoot)) return tree + root.slice(checkout.length);
  return isInside(foldedRoot, foldedCheckout) ? tree : root;
}

function keepingOutOf(checkout: string): Rule[] {
  const name = 'not granted: the checkout';
  const below = `${checkout.replaceAll(/[^\w/]/gu, String.raw`\$&`)}/**`;
  const quoted = RE2JS.quote(checkout);
  const naming: Match[] = [{ textRegex: `(?i)${quoted}(?:[^\\w.-]|$)` }, { pathRegex: `(?i)^${quoted}(?:/|$)` }];
  // An agent's shell may stay where a `cd` took it.
  const acting: Match[] = [{ kinds: KINDS.command, readOnly: false }, { commands: ['cd *'] }];
  return [
    { name, match: { kinds: KINDS.edit, paths: [below] }, action: 'deny' },
    // Which of its words most commands write to is not known, so a person decides.
    ...acting.flatMap((acts) => naming.map((names): Rule => ({ name, match: { ...acts, ...names }, action: 'ask' }))),
  ];
}
