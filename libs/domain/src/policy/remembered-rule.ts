import { type Actor, isOwner, mayAct } from '../actor.js';
import type { Match } from './policy.js';

export const REMEMBER_SCOPES = ['run', 'project'] as const;
export type RememberScope = (typeof REMEMBER_SCOPES)[number];

/** A git repository with its worktrees, or else one folder. The same path on another runner is another project. */
export interface Project {
  readonly runner: string;
  /** The real path of the main checkout, or of the folder. */
  readonly root: string;
}

/** An allow that a person added by answering a prompt. It is tried after all of the policy's rules. */
export interface RememberedRule {
  readonly id: string;
  readonly scope: RememberScope;
  readonly match: Match;
  /** The name of the person who made it. */
  readonly by: string;
  /** ISO 8601, in UTC. */
  readonly at: string;
  /** The run whose journal says how it was made, and the prompt there. */
  readonly runId: string;
  readonly promptId: string;
  /** Null for the scope `run`. */
  readonly project: Project | null;
}

/** The rules of all projects, and who took away those that are gone. */
export interface ProjectRules {
  readonly rules: readonly RememberedRule[];
  readonly forgotten: readonly { readonly id: string; readonly at: string; readonly actor: Actor }[];
}

/** The widest scope for which someone may remember. */
export type RememberRight = 'nothing' | RememberScope;

export function rememberRightOf(
  actor: Actor,
  { operatorsRemember = false }: { readonly operatorsRemember?: boolean },
): RememberRight {
  if (!mayAct(actor) || actor.notice) return 'nothing';
  return operatorsRemember || isOwner(actor) ? 'project' : 'run';
}

export function scopesWithin(right: RememberRight = 'nothing'): RememberScope[] {
  return REMEMBER_SCOPES.slice(0, right === 'nothing' ? 0 : REMEMBER_SCOPES.indexOf(right) + 1);
}

export function holdsIn({ project }: RememberedRule, agentsProject: Project | undefined): boolean {
  return project === null || (project.runner === agentsProject?.runner && project.root === agentsProject.root);
}

/** Those of a list that any new run in a project would start with. */
export function rulesOfProject(rules: readonly RememberedRule[], project: Project | undefined): RememberedRule[] {
  return rules.filter((rule) => rule.scope === 'project' && holdsIn(rule, project));
}

/** What evaluations and decisions call it. */
export const ruleNameOf = ({ id }: Pick<RememberedRule, 'id'>): string => `remembered:${id}`;

/** The order of the keys does not count, since storing a rule may change it. */
export function isSameMatch(one: Match, other: Match): boolean {
  const spelt = (match: Match) => JSON.stringify(match, Object.keys(match).sort());
  return spelt(one) === spelt(other);
}
