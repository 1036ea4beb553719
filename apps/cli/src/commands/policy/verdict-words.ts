import type { Judgement } from '#domain/policy/judge';
import type { Verdict } from '#domain/policy/verdict';
import { reasonInWords } from '#domain/reasons';
import { displayLine } from '#domain/redaction/display';
import { paint } from '../../output/print.js';
import { widthMeasure } from '../../output/table.js';

const LABEL_COLUMNS_MAX = 48;
const WHY_CHARS = 400;
const COLOURS = { allow: 'green', ask: 'yellow', deny: 'red' } as const;

export function verdictInWords({ action, rule, reason, why }: Omit<Verdict, 'proposedAction'>): string {
  const byRule = rule === null ? '' : ` (rule ${displayLine(rule, 64)})`;
  const explanation = reason === 'rule_match' ? '' : `: ${why ?? displayLine(reasonInWords(reason), WHY_CHARS)}`;
  return `${paint(COLOURS[action], action)}${byRule}${explanation}`;
}

export async function partsInWords({ parts }: Judgement): Promise<string[]> {
  const labels = parts.map(({ kind, text }) =>
    kind === 'command' ? text || '(the whole command)' : `${kind} ${text}`,
  );
  const widthOf = await widthMeasure(labels);
  const widths = labels.map((label) => widthOf(label));
  const width = Math.min(LABEL_COLUMNS_MAX, Math.max(...widths));
  const padding = (at: number) => ' '.repeat(Math.max(0, width - (widths[at] ?? 0)));
  return parts.map((part, at) => `  ${labels[at] ?? ''}${padding(at)}  ${verdictInWords(part)}`);
}
