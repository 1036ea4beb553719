import { AGENTS_PER_RUN_MAX } from '../../limits.js';
import { type Grant, GRANTS } from '../../grants.js';
import type { Pins, Profile } from './choices.js';

/** The most tasks that a plan of each size may have. */
export const PLAN_SIZES = { small: 5, medium: 20, large: 50, unrestricted: AGENTS_PER_RUN_MAX } as const;
export type PlanSize = keyof typeof PLAN_SIZES;

export const WORKERS_MAX = 16;
export const RETRIES_MAX = 3;
export const SEND_BACKS = { usual: 2, max: 10 } as const;
export const STALL_SECONDS_MIN = 30;
export const DEFAULT_BUDGET = { workers: 1, wallMs: 3_600_000, stallMs: 180_000, retries: 1 } as const;

export const NO_PROFILE = 'off';

/** What a config lets any plan do. */
export interface PlanLimits {
  readonly enabled: boolean;
  readonly size: PlanSize;
  readonly grants: readonly Grant[];
  /** How many times one run may launch a task, retries included. */
  readonly launches: number;
  /** A plan with no verifier gets one. */
  readonly verify?: boolean | undefined;
  readonly models?: Pins | undefined;
  readonly profiles?: Readonly<Record<string, Profile>> | undefined;
  /** The one that a plan gets unless its submitter names another. */
  readonly profile?: string | undefined;
  /** A source that is not trusted has turned profiles off. */
  readonly refusesProfiles?: boolean | undefined;
}

export const DEFAULT_PLAN_LIMITS: PlanLimits = { enabled: true, size: 'medium', grants: GRANTS, launches: 200 };

export function sizeNamed(name: string): PlanSize | undefined {
  const size = name.trim().toLowerCase();
  return Object.hasOwn(PLAN_SIZES, size) ? (size as PlanSize) : undefined;
}

export interface WantedLimits extends Partial<Omit<PlanLimits, 'size'>> {
  readonly size?: string | undefined;
}

/** Applies limits from a source that is not trusted, and names those that would have loosened. */
export function tightenLimits(
  limits: PlanLimits,
  wanted: WantedLimits,
): { limits: PlanLimits; ignored: (keyof PlanLimits)[] } {
  const ignored: (keyof PlanLimits)[] = [];
  const stricter = <Key extends keyof PlanLimits>(
    key: Key,
    value: PlanLimits[Key] | undefined,
    isStricter: (value: PlanLimits[Key]) => boolean,
  ) => {
    if (value !== undefined && isStricter(value)) return value;
    if (wanted[key] !== undefined) ignored.push(key);
    return limits[key];
  };
  const grants = wanted.grants?.filter((grant) => limits.grants.includes(grant));
  if (grants?.length !== wanted.grants?.length) ignored.push('grants');
  // A verifier costs money and checks the work, so only the operator turns it on or off.
  if (wanted.verify !== undefined && wanted.verify !== (limits.verify ?? false)) ignored.push('verify');
  // Even ruling a model out could promote a dearer one.
  ignored.push(...(['models', 'profiles'] as const).filter((key) => wanted[key] !== undefined));
  const refusesProfiles = wanted.profile?.toLowerCase() === NO_PROFILE;
  if (wanted.profile !== undefined && !refusesProfiles) ignored.push('profile');
  const tightened = {
    ...limits,
    ...(refusesProfiles && { refusesProfiles }),
    enabled: stricter('enabled', wanted.enabled, (enabled) => limits.enabled || !enabled),
    size: stricter('size', sizeNamed(wanted.size ?? ''), (size) => PLAN_SIZES[size] <= PLAN_SIZES[limits.size]),
    launches: stricter('launches', wanted.launches, (launches) => launches > 0 && launches <= limits.launches),
    grants: grants ?? limits.grants,
  };
  return { limits: tightened, ignored };
}

/** Two cores are left to everything else, but even a small machine runs two tasks, as they mostly wait. */
export function effectiveWorkers(requested: number, cpus: number): number {
  return Math.min(requested, Math.max(2, Math.min(cpus - 2, WORKERS_MAX)));
}
