/** The kitty keyboard protocol: the key with its alternates, the modifiers with the event, and the text. */
const KITTY = /\x1b\[(\d{1,7})(?::(\d{0,7})(?::(\d{0,7}))?)?(?:;(\d*)(?::(\d))?(?:;([\d:]*))?)?u/g;
/** An arrow or another key that is a sequence in any encoding, with kitty's modifiers and event. */
const FUNCTIONAL = /\x1b\[(\d+);(\d+)(?::(\d))?([A-HPQS~])/g;
const MODIFY_OTHER_KEYS = /\x1b\[27;(\d+);(\d{1,7})~/g;

const [SHIFT, CONTROL, CAPS_LOCK, NUM_LOCK] = [1, 4, 64, 128];
const RELEASE = '3';
/** Kitty numbers the keys that have no character within Unicode's private use area. */
const NAMED = { first: 57344, last: 63743 };
const KEYPAD = { first: 57399, keys: '0123456789./*-+\r=' };

interface Press {
  readonly code: number;
  readonly shifted?: number;
  /** The key in that place on a US keyboard. */
  readonly base?: number;
  readonly modifiers: number;
}

/**
 * Keys as a terminal sends them by default, from the kitty keyboard protocol or xterm's modifyOtherKeys. A release and
 * a modifier by itself become nothing. A key that the default cannot express, such as Shift-Enter, stays as it is.
 */
export function plainKeys(keys: string): string {
  if (!keys.includes('\x1b[')) return keys;
  return keys
    .replace(KITTY, (whole, ...[code, shifted, base, modifiers, event, text]: (string | undefined)[]) => {
      if (event === RELEASE || isModifier(Number(code))) return '';
      if (text) return text.split(':').map(Number).map(character).join('');
      const alternates = { shifted: Number(shifted) || undefined, base: Number(base) || undefined };
      return plain({ code: Number(code), ...alternates, modifiers: bitsOf(modifiers) }) ?? whole;
    })
    .replace(
      MODIFY_OTHER_KEYS,
      (whole, modifiers: string, code: string) => plain({ code: Number(code), modifiers: bitsOf(modifiers) }) ?? whole,
    )
    .replace(FUNCTIONAL, (whole, code: string, modifiers: string, event: string | undefined, final: string) => {
      if (event === RELEASE) return '';
      return bitsOf(modifiers) & ~(CAPS_LOCK | NUM_LOCK) ? whole : `\x1b[${final === '~' ? code : ''}${final}`;
    });
}

function plain({ code, shifted, base, modifiers }: Press): string | undefined {
  const held = modifiers & ~(CAPS_LOCK | NUM_LOCK);
  const isNamed = code >= NAMED.first && code <= NAMED.last;
  const key = isNamed ? KEYPAD.keys[code - KEYPAD.first] : character(code);
  if (key === undefined) return undefined;
  const onShift = shifted ? character(shifted) : key.toUpperCase();
  if (held === 0) return modifiers & CAPS_LOCK ? key.toUpperCase() : key;
  if (held === SHIFT) return /\p{Cc}/u.test(key) ? undefined : onShift;
  if (held === CONTROL) return withControl(code > 0x7f && base ? character(base) : key);
  // Some layouts have a bracket only with Shift.
  return held === (CONTROL | SHIFT) && !/\p{L}/u.test(onShift) ? withControl(onShift) : undefined;
}

function withControl(key: string): string | undefined {
  return /^[@-_a-z]$/.test(key) ? String.fromCharCode(key.charCodeAt(0) & 0x1f) : undefined;
}

/** The locks, and Shift, Control, Alt and their like. */
function isModifier(code: number): boolean {
  return (code >= 57358 && code <= 57360) || (code >= 57441 && code <= 57454);
}

function bitsOf(modifiers: string | undefined): number {
  return (Number(modifiers) || 1) - 1;
}

function character(code: number): string {
  return code <= 0x10ffff ? String.fromCodePoint(code) : '\ufffd';
}
