import { TEXT_BYTES_MAX } from '../../limits.js';
import { plainKeys } from './plain-keys.js';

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

const ONE_KEY = /^(?:[\x03\x1b]|\x1b\[[\d:;]+[u~])$/;

/** Esc or Ctrl-C, in any encoding. */
export function isCancelKey(keys: string): boolean {
  return ONE_KEY.test(keys) && ['\x1b', '\x03'].includes(plainKeys(keys));
}

/** Raw keys as the rules see them, which is without their text. */
export type KeysKind = 'report' | 'cancel' | 'typing' | 'typing_with_enter';

export function kindOfKeys(keys: string): KeysKind {
  if (isTerminalReport(keys)) return 'report';
  if (isCancelKey(keys)) return 'cancel';
  // Keys that go on after an Enter are a paste, or the start of the next line, so their typist has not finished.
  return /[\r\n]$/.test(plainKeys(keys)) ? 'typing_with_enter' : 'typing';
}
