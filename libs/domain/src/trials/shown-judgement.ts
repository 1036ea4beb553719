import type { Judgement } from '../policy/judge.js';
import { displayLine } from '../redaction/display.js';

const PART_CHARS = 200;
const WHY_CHARS = 400;

/** A judgement that is safe to show. */
export function shownJudgement(judgement: Judgement, redact: (text: string) => string): Judgement {
  const shownWhy = ({ why }: Pick<Judgement, 'why'>) => why && { why: displayLine(redact(why), WHY_CHARS) };
  const parts = judgement.parts.map((part) => ({
    ...part,
    text: displayLine(redact(part.text), PART_CHARS),
    ...shownWhy(part),
  }));
  return { ...judgement, ...shownWhy(judgement), parts };
}
