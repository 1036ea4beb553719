import { filePartsOf, type FilePart } from './file-parts.js';
import type { CompiledRule, Fit, MatchContext } from './matchers.js';
import type { PartVerdict } from './verdict.js';

/** No rule names this file, so one that matches it is about files in general. */
const ANY_FILE = { key: '\u{e000}', located: false };

/**
 * What the rules with `paths` make of the files that a command names. Only a deny or an ask comes of it. An allow ends
 * the search for that file, and the command still needs an allow of its own.
 */
export function judgeFiles(
  rules: readonly CompiledRule[],
  restrictions: readonly CompiledRule[],
  given: MatchContext,
): PartVerdict[] {
  const lists = [rules, ...restrictions.map((rule) => [rule])]
    .map((list) => list.filter(({ match }) => match.paths))
    .filter((list) => list.some(({ action }) => action !== 'allow'));
  if (lists.length === 0) return [];
  return filePartsOf(given.steps, given.resolved).flatMap((file) =>
    lists.flatMap((list) => firstMatch(list, file, given) ?? []),
  );
}

function firstMatch(rules: readonly CompiledRule[], file: FilePart, given: MatchContext): PartVerdict | undefined {
  const { kind, text } = file;
  let doubt: PartVerdict | undefined;
  for (const rule of rules) {
    const fit = fitOf(rule, file, given);
    if (fit === 'no') continue;
    const { action, name } = rule;
    if (action === 'allow') return doubt;
    if (fit === 'yes' && !file.doubt)
      return { kind, text, action, proposedAction: action, rule: name, reason: 'rule_match' };
    // Under a deny on `**`, every word of `npm test` would be suspect.
    if (file.doubt === 'program' && fitOf(rule, { ...file, path: ANY_FILE }, given) === 'yes') continue;
    if (action === 'deny')
      doubt ??= { kind, text, action: 'ask', proposedAction: 'ask', rule: name, ...whyInDoubt(file) };
    else if (fit === 'yes') return doubt;
  }
  return doubt;
}

/** Only the disk knows whether a command makes a file or changes one. */
function fitOf(rule: CompiledRule, file: FilePart, given: MatchContext): Fit {
  const fit = rule.fit(file, given);
  return fit === 'no' && file.kind === 'write' ? rule.fit({ ...file, kind: 'edit' }, given) : fit;
}

function whyInDoubt({ doubt, path }: FilePart): Pick<PartVerdict, 'reason' | 'why'> {
  if (path?.pattern !== undefined)
    return { reason: 'expansion_may_match', why: 'This could turn out to be a file that the rule denies.' };
  const why = {
    program: 'The rule denies this path, and Belay cannot tell what the program would do with it.',
    folder: 'The rule denies this path in a folder where the command may be by then.',
    inside: 'The rule denies something in this folder.',
  };
  return { reason: 'call_unreadable', why: why[doubt ?? 'inside'] };
}
