import type { PromptKind, Risk } from '#domain/question';
import { summaryOf, type Adapter } from './adapter.js';
import { lineDialog, liveLine } from './line-dialog.js';
import type { Subject } from './subject.js';
import type { Screen } from '../screen/screen.js';
import { anyProgram } from './any-program.js';

export interface LineRule {
  readonly name: string;
  readonly kind: PromptKind;
  /** Matched against the whole line, so that a longer wording is never taken for a harmless one. */
  readonly says: RegExp;
  readonly risk?: Risk;
  /** Reads upwards from the row above the question. Without it the question is its own subject. */
  readonly subject?: (screen: Screen, row: number) => Subject | undefined;
}

/** The adapter for an agent that asks line by line and takes `y` or `n`. Other lines are read as any program's. */
export function lineAdapter(rules: readonly LineRule[]): Adapter {
  return {
    ...anyProgram,
    read(view) {
      const rule = rules.find(({ says }) => says.test(view.line?.text ?? ''));
      const line = rule && liveLine(view);
      if (!line) return anyProgram.read(view);
      const subject = rule.subject ? rule.subject(view.screen, line.firstRow - 1) : { text: line.text, exact: true };
      const dialog = lineDialog(view, line, {
        rule: rule.name,
        kind: rule.kind,
        answers: { allow: 'y', deny: 'n' },
        summary: summaryOf(rule.kind, subject?.text ?? null) ?? line.text,
        subject: subject?.text ?? null,
        exact: subject?.exact ?? false,
        risk: rule.risk ?? 'unknown',
      });
      return { dialog, activity: 'unknown' };
    },
  };
}
