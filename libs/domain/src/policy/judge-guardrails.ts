import type { Step } from '../shell/steps.js';
import { stepAlone, withoutSteps, type Guardrail } from './guardrails.js';
import type { ParsedQuestion } from './named-paths.js';
import type { GuardrailKey } from './policy.js';
import type { PartVerdict } from './verdict.js';

/** Each part is tried on its own to see which is to blame, and that is not worth it for a long chain. */
const BLAMED_MAX = 50;

export interface JudgedPart {
  readonly verdict: PartVerdict;
  readonly step: Step | undefined;
  /** The guardrails that the rule which allows it lifts. */
  readonly lifts?: readonly GuardrailKey[] | undefined;
}

/** The first guardrail that stops what is left of a question without the parts for which it is lifted. */
export function firstStop(
  guardrails: readonly Guardrail[],
  parts: readonly JudgedPart[],
  parsed: ParsedQuestion,
): Guardrail | undefined {
  return guardrails.find(({ key, stops }) => {
    const guarded = parts.filter(({ lifts }) => !lifts?.includes(key));
    if (parsed.question.kind !== 'command') return guarded.length > 0 && stops(parsed);
    const lifted = new Set(parts.flatMap(({ step }) => step ?? []));
    for (const { step } of guarded) if (step) lifted.delete(step);
    return stops(withoutSteps(parsed, lifted));
  });
}

/** The parts' verdicts, with an ask for those that the guardrail stops, or else for the command as a whole. */
export function withStopShown(
  { key, reason, stops }: Guardrail,
  parts: readonly JudgedPart[],
  parsed: ParsedQuestion,
): PartVerdict[] {
  const isStopped = ({ step, lifts, verdict }: JudgedPart) =>
    !lifts?.includes(key) &&
    parts.length <= BLAMED_MAX &&
    (step ? stops(stepAlone(parsed, step, verdict.text)) : parts.length === 1);
  const shown = parts.map((part): PartVerdict =>
    isStopped(part) ? { ...part.verdict, action: 'ask', reason } : part.verdict,
  );
  if (shown.some((verdict) => verdict.reason === reason)) return shown;
  return [
    ...shown,
    { kind: parsed.question.kind, text: '', action: 'ask', proposedAction: 'allow', rule: null, reason },
  ];
}
