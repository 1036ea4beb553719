import { RE2JS } from 're2js';
import { CHOICES, type InterceptPattern } from '#domain/question';
import { finish, mapInSteps } from '#domain/steps';
import type { ScreenDialog, ScreenReading } from './adapter.js';
import type { View } from '../screen/view.js';
import { typedKeys } from './keys.js';
import { lineDialog, liveLine } from './line-dialog.js';
import { namesASecret } from './wording.js';

interface Compiled extends InterceptPattern {
  readonly expression: RE2JS;
}

const compiled = new WeakMap<readonly InterceptPattern[], readonly Compiled[]>();

/** All the processes of a launch share the result. */
export function* compilePatterns(patterns: readonly InterceptPattern[]): Generator<void, readonly Compiled[]> {
  const found =
    compiled.get(patterns) ??
    (yield* mapInSteps(patterns, (pattern) => ({ ...pattern, expression: RE2JS.compile(pattern.pattern) })));
  compiled.set(patterns, found);
  return found;
}

/** Recognises the prompts that a user's config describes by pattern. */
export class UserPatterns {
  private readonly patterns: readonly Compiled[];

  constructor(patterns: readonly InterceptPattern[]) {
    this.patterns = finish(compilePatterns(patterns));
  }

  /**
   * A pattern adds to what the adapter read, and never overrides an agent's own dialog or its input box: the text
   * there is the model's or the user's, and may contain anything.
   */
  apply(view: View, reading: ScreenReading, lineOriented: boolean): ScreenDialog | undefined {
    const { dialog } = reading;
    if (this.patterns.length === 0) return dialog;
    if (dialog?.menu && lineOriented) return this.applyToDialog(dialog);
    if (dialog?.question.kind === 'other' && dialog.question.choices.length === 0) return this.applyToDialog(dialog);
    const ownLine = dialog?.question.subject === view.line?.text || dialog?.question.kind === 'credential';
    if (dialog ? !(dialog.keysForText && ownLine) : !lineOriented && reading.activity !== 'unknown') return dialog;
    return this.applyToLine(view, dialog) ?? dialog;
  }

  private find(text: string): Compiled | undefined {
    return this.patterns.find(({ expression }) => expression.matcher(text).find());
  }

  private applyToLine(view: View, read: ScreenDialog | undefined): ScreenDialog | undefined {
    // The line is trimmed, but a pattern may expect the space that a program leaves after its question.
    const pattern = view.line && (this.find(view.line.text) ?? this.find(`${view.line.text} `));
    const line = pattern && liveLine(view);
    if (!line) return undefined;
    const { allow, deny, description, risk } = pattern;
    const givesKeys = allow !== undefined || deny !== undefined;
    const secret = read?.question.kind === 'credential' || isSensitive(pattern);
    const matched = lineDialog(view, line, {
      rule: `pattern: ${description}`,
      kind: secret ? 'credential' : read?.question.kind === 'trust' ? 'trust' : 'confirm',
      answers: secret ? undefined : { allow, deny },
      ...(risk && !secret && { risk }),
    });
    if (secret || givesKeys || !read) return matched;
    return { ...matched, keys: read.keys, question: { ...matched.question, choices: read.question.choices } };
  }

  /** For a dialog that no adapter knows. Its subject is only the heading above the options, so is never exact. */
  private applyToDialog(dialog: ScreenDialog): ScreenDialog {
    const pattern = this.find(dialog.question.summary) ?? this.find(dialog.identity);
    if (!pattern) return dialog;
    const rule = `pattern: ${pattern.description}`;
    if (isSensitive(pattern))
      return { ...dialog, rule, question: { ...dialog.question, kind: 'credential', risk: 'high' } };
    const choices = CHOICES.filter((choice) => pattern[choice] !== undefined);
    const { summary, risk } = dialog.question;
    if (dialog.menu && choices.length === 0)
      return { ...dialog, rule, question: { ...dialog.question, risk: pattern.risk ?? risk } };
    const keysFor = (text = '') => typedKeys({ text, is: 'text', atCursor: false }, false);
    return {
      ...dialog,
      rule,
      question: {
        ...dialog.question,
        kind: 'confirm',
        subject: summary,
        exact: false,
        risk: pattern.risk ?? risk,
        choices,
      },
      keys: Object.fromEntries(choices.map((choice) => [choice, keysFor(pattern[choice])])),
    };
  }
}

function isSensitive({ sensitive, pattern, description }: InterceptPattern): boolean {
  return sensitive === true || namesASecret(`${pattern} ${description}`);
}
