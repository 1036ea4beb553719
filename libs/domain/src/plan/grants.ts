import { RE2JS } from 're2js';
import { isInside } from '../policy/path-glob.js';
import type { Policy, Rule } from '../policy/policy.js';
import type { PromptKind } from '../question.js';

export const GRANTS = ['read', 'edit', 'command', 'fetch', 'mcp'] as const;
export type Grant = (typeof GRANTS)[number];

/** What `writes: true` stands for. */
export const WRITER_GRANTS: readonly Grant[] = ['read', 'edit', 'command'];
export const READER_GRANTS: readonly Grant[] = ['read'];

const KINDS: Readonly<Record<Grant, readonly PromptKind[]>> = {
  read: ['read'],
  edit: ['edit', 'write'],
  command: ['command'],
  fetch: ['fetch'],
  mcp: ['mcp'],
};

/** A command or a tool can do anything, so each counts as writing. */
export function canWrite(grants: readonly Grant[]): boolean {
  return grants.some((grant) => grant === 'edit' || grant === 'command' || grant === 'mcp');
}

export interface Isolation {
  /** The real path of the repository that the plan was started in. */
  readonly checkout: string;
  readonly tree: string;
}

/** A policy that denies whatever is not granted, whichever of its rules would allow it, and keeps out of the checkout. */
export function withinGrants(policy: Policy, grants: readonly Grant[], isolation: Isolation | null): Policy {
  const denials = GRANTS.filter((grant) => !grants.includes(grant)).map((grant): Rule => {
    const unlessItOnlyReads = grant === 'command' && grants.includes('read') && { readOnly: false };
    return { name: `not granted: ${grant}`, match: { kinds: KINDS[grant], ...unlessItOnlyReads }, action: 'deny' };
  });
  if (!isolation) return { ...policy, restrictions: [...policy.restrictions, ...denials] };

  const { checkout, tree } = isolation;
  const name = 'not granted: the checkout';
  const below = `${checkout.replaceAll(/[^\w/]/gu, String.raw`\$&`)}/**`;
  const named = `${RE2JS.quote(checkout)}(?:[^\\w.-]|$)`;
  const root = policy.guardrails.workspaceRoot;
  const overlaps = root !== null && (isInside(checkout, root) || isInside(root, checkout));
  const workspaceRoot = !overlaps ? root : isInside(checkout, root) ? tree + root.slice(checkout.length) : tree;
  return {
    ...policy,
    guardrails: { ...policy.guardrails, workspaceRoot },
    restrictions: [
      ...policy.restrictions,
      ...denials,
      { name, match: { kinds: KINDS.edit, paths: [below] }, action: 'deny' },
      // Which of its words a command writes to is not known, so a person decides.
      { name, match: { kinds: KINDS.command, readOnly: false, textRegex: named }, action: 'ask' },
    ],
  };
}
