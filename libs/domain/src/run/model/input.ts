import { TEXT_BYTES_MAX } from '../../limits.js';

export function isBlank(text: string): boolean {
  return /^ *$/.test(text) || (text.trim() === '' && isOneLine(text));
}

/** A control character could end the line early or press a key, so text with one is never sent. */
export function isOneLine(text: string): boolean {
  if (text.length > TEXT_BYTES_MAX || !text.isWellFormed() || /\p{Cc}/u.test(text)) return false;
  return new TextEncoder().encode(text).length <= TEXT_BYTES_MAX;
}

const FOCUS = String.raw`\[[IO]`;
const CURSOR = String.raw`\[\??\d+;\d+R`;
const STATUS = String.raw`\[0n`;
const ATTRIBUTES = String.raw`\[[?>][\d;]*c`;
const MODE = String.raw`\[\??\d+;\d\$y`;
const COLOUR_SCHEME = String.raw`\[\?997;[12]n`;
const COLOUR = String.raw`\](?:1[0-2]|4;\d+);rgba?:[\da-fA-F/]+(?:\x07|\x1b\\)`;
const REPORTS = new RegExp(
  String.raw`^(?:\x1b(?:${[FOCUS, CURSOR, STATUS, ATTRIBUTES, MODE, COLOUR_SCHEME, COLOUR].join('|')}))+$`,
);

/** Whether a write holds only what a terminal says by itself, which cannot answer a prompt. */
export function isTerminalReport(keys: string): boolean {
  return REPORTS.test(keys);
}

/** Esc and Ctrl-C: plain, in kitty's keyboard protocol, and under modifyOtherKeys. */
const CANCEL_KEYS = ['\x1b', '\x03', '\x1b[27u', '\x1b[99;5u', '\x1b[27;5;99~'];

/** Raw keys as the rules see them, which is without their text. */
export type KeysKind = 'report' | 'cancel' | 'typing' | 'typing_with_enter';

export function kindOfKeys(keys: string): KeysKind {
  if (isTerminalReport(keys)) return 'report';
  if (CANCEL_KEYS.includes(keys)) return 'cancel';
  return /[\r\n]/.test(keys) ? 'typing_with_enter' : 'typing';
}
