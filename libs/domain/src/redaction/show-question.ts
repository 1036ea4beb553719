import { LABEL_CHARS_MAX, type Menu } from '../menu.js';
import type { Question, ShownQuestion, ToolCall } from '../question.js';
import { displayLine, displayText } from './display.js';
import { redactCommand } from './redact-command.js';
import type { Redactor } from './redactor.js';
import { holdsSecret, secrecyOf } from './secret-names.js';
import { MARK } from './spans.js';

export const SUBJECT_MAX = 16_000;
const SUMMARY_MAX = 200;
const NAME_MAX = 128;
const ARGUMENT_MAX = 1_000;
const ARGUMENTS_MAX = 32;
const DEPTH_MAX = 16;

/** Redacts first and cuts afterwards, since half a secret is no longer recognised. */
export function showQuestion(question: Question, redactor: Redactor, { uncut = false } = {}): ShownQuestion {
  const { kind, summary, subject, toolCall, menu } = question;
  if (kind === 'credential') return { summary: 'Sensitive input required', subject: null, toolCall: null };
  if (kind === 'network') return showConnection(question, redactor);
  const redact = (text: string) => (kind === 'command' ? redactCommand(text, redactor) : redactor.redact(text));
  const redacted = subject === null ? null : redact(subject);
  return {
    summary: displayLine(redactSummary(summary, subject, redacted, redactor), SUMMARY_MAX),
    subject: redacted === null ? null : displayText(redacted, uncut ? Infinity : SUBJECT_MAX),
    toolCall: toolCall && showToolCall(toolCall, redactor, uncut),
    ...(menu && { menu: showMenu(menu, redactor) }),
  };
}

/** For whoever is to type the credential. It is never stored, since the line may hold the start of the answer. */
export function showCredentialQuestion({ summary }: Question, redactor: Redactor): string {
  return displayLine(redactor.redact(summary), SUMMARY_MAX);
}

function showMenu(menu: Menu, redactor: Redactor): Menu {
  const show = (text: string) => displayLine(redactor.redact(text), LABEL_CHARS_MAX);
  const options = menu.options.map(({ label, detail, ...rest }) => ({
    label: show(label),
    ...(detail !== undefined && { detail: show(detail) }),
    ...rest,
  }));
  return { ...menu, options };
}

/** A port is redacted apart from its host, or it would be taken for the value of a name such as `token.example`. */
function showConnection({ summary, subject }: Question, redactor: Redactor): ShownQuestion {
  const show = (text: string) => {
    const pieces = text.split(/(?=:\d+$)/).map((piece) => redactor.redact(piece));
    return displayLine(pieces.join(''), SUBJECT_MAX);
  };
  return { summary: show(summary), subject: subject && show(subject), toolCall: null };
}

/** A summary that quotes the subject shows it just as the subject does, even if it quotes only the start. */
function redactSummary(summary: string, subject: string | null, redacted: string | null, redactor: Redactor): string {
  if (summary === subject && redacted !== null) return redacted;
  const at = subject && subject !== redacted ? summary.indexOf(subject.split('\n', 1)[0]?.slice(0, 24) || subject) : -1;
  return at < 0 ? redactor.redact(summary) : redactor.redact(summary.slice(0, at)) + (redacted ?? '');
}

function showToolCall(
  { name, arguments: given }: ToolCall,
  redactor: Redactor,
  uncut: boolean,
): ShownQuestion['toolCall'] {
  const bound = (max: number) => (uncut ? Infinity : max);
  const showName = (text: string) => displayLine(redactor.redact(text), bound(NAME_MAX));
  const entries = Object.entries(given);
  const shown = entries.slice(0, bound(ARGUMENTS_MAX)).map(([key, value]): [string, string] => {
    const safe = redactValue(key, value, redactor, 0);
    return [
      showName(key),
      displayText(typeof safe === 'string' ? safe : JSON.stringify(safe ?? null), bound(ARGUMENT_MAX)),
    ];
  });
  if (entries.length > shown.length) shown.push(['…', `${entries.length - ARGUMENTS_MAX} more`]);
  return { name: showName(name), arguments: Object.fromEntries(shown) };
}

function redactValue(name: string, value: unknown, redactor: Redactor, depth: number): unknown {
  if (typeof value === 'string' || typeof value === 'number') {
    const text = String(value);
    // Tools often take a program as `code`, and a reader must see it.
    const isSecret = holdsSecret(name, text) && (secrecyOf(name) !== 'maybe' || !/[\s(;|]/.test(text));
    const redacted = isSecret ? MARK : redactor.redact(text);
    return redacted === text ? value : redacted;
  }
  if (typeof value !== 'object' || value === null) return value;
  if (['sure', 'often'].includes(secrecyOf(name))) return MARK;
  if (depth >= DEPTH_MAX) return '…';
  if (Array.isArray(value)) {
    // In a list of arguments, the word before a value is its name.
    const nameBefore = (at: number) => (/^--[\w-]+$/.test(String(value[at - 1])) ? String(value[at - 1]) : name);
    return value.map((item: unknown, at) => redactValue(nameBefore(at), item, redactor, depth + 1));
  }
  // Headers and variables often come as `{ name, value }`.
  const label = 'name' in value ? value.name : 'key' in value ? value.key : undefined;
  const isPair = typeof label === 'string' && 'value' in value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [
      redactor.redact(key),
      redactValue(isPair ? (key === 'value' ? label : '') : key, item, redactor, depth + 1),
    ]),
  );
}
