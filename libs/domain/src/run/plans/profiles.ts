import type { BudgetInput, Profile } from './choices.js';
import { NO_PROFILE } from './limits.js';
import type { PlanDraft } from './plan-draft.js';
import type { ValidationContext } from './validate-task.js';

/** Fills in what the plan has left unset. Returns the name of the profile that was applied, or false if there is no such. */
export function applyProfile(
  draft: PlanDraft,
  wanted: string | undefined,
  { limits: { profiles = {}, refusesProfiles }, refuse }: Pick<ValidationContext, 'limits' | 'refuse'>,
): string | undefined | false {
  if (wanted === undefined || wanted.toLowerCase() === NO_PROFILE) return undefined;
  const [name, profile] = Object.entries(profiles).find(([each]) => each.toLowerCase() === wanted.toLowerCase()) ?? [];
  if (name === undefined || !profile) {
    const choices = [...Object.keys(profiles), NO_PROFILE].join(', ');
    refuse([], `the config's \`plans.profiles\` has no "${wanted}". Choose one of ${choices} with --profile`);
    return false;
  }
  if (refusesProfiles) {
    draft.notes.add(
      `The profile ${name} is not applied, since the repository's or the caller's config turns profiles off`,
    );
    return undefined;
  }
  fill(draft, name, profile);
  return name;
}

function fill(draft: PlanDraft, name: string, { budget = {}, verify, effort }: Profile): void {
  const set = (key: string, value: number | string, change: Profile) => {
    const before = JSON.stringify(draft.plan);
    const problem = draft.change(change);
    if (problem) draft.notes.add(`The profile ${name} cannot set ${key}: ${problem}`);
    else if (JSON.stringify(draft.plan) !== before) draft.notes.add(`The profile ${name} sets ${key} to ${value}`);
  };
  for (const [key, value] of Object.entries(budget) as [keyof BudgetInput, number | string][]) {
    const own = draft.input.budget?.[key];
    // A limit of 0 is none, but 0 retries are a choice.
    const isUnset = own === undefined || (key !== 'max_retries' && Number(own) === 0);
    if (isUnset) set(key, value, { budget: { ...draft.input.budget, [key]: value } });
  }
  if (effort && !draft.input.effort) set('effort', effort, { effort });
  if (verify !== undefined && draft.input.verify === undefined) draft.change({ verify });
}
