import type { Choice } from '#domain/question';

const SECRET_WORDS = [
  'pass(?:word|phrase|code|wort)',
  'credentials?',
  'secret',
  'token',
  '(?:api|access|private|secret)[ _-]?key',
  'pin',
  'otp',
  '[2m]fa',
  '(?:one[ -]time|verification|authentication|security|recovery|backup) code',
  'seed phrase',
  'mnemonic',
  'mot de passe',
  'cl[eé] (?:api|priv[eé]e)',
  'code de (?:v[eé]rification|s[eé]curit[eé])',
  'contrase(?:ña|nya)',
  'senha',
  'palavra-passe',
  'kennwort',
  'wachtwoord',
  'lösenord\\p{L}*',
  'passord',
  'adgangskode',
  'salasana',
  'hasło',
  'heslo',
  'geslo',
  'lozink[au]',
  'jelsz(?:ó|av\\p{L}+)',
  'parol[aă]\\p{L}*',
  'şifre\\p{L}*',
  '(?:kata )?sandi',
  'mật khẩu',
  'парол\\p{L}*',
  'лозинк[ау]',
  'κωδικός',
  'συνθηματικό',
];
/** In these scripts a word is not set off by spaces, or takes its particles without one. */
const SECRET_STEMS =
  '密[码碼钥]|口令|令牌|パスワード|パスフレーズ|暗証番号|암호|비밀번호|รหัสผ่าน|पासवर्ड|סיסמ|كلمة (?:ال)?(?:مرور|سر)|گذرواژه';
const SECRET = new RegExp(`(?<![\\p{L}\\p{N}])(?:${SECRET_WORDS.join('|')})(?![\\p{L}\\p{N}])|${SECRET_STEMS}`, 'iu');

export const namesASecret = (text: string): boolean => SECRET.test(text);

const AFTER_HINT = String.raw`(?:\s*[[(][^\])]{0,24}[\])])?[\s?:>›»]*$`;
/** A hint such as `[y/N]`. Other languages use j, o or s for yes. */
const LETTERS = new RegExp(
  String.raw`[[(](?:([yjos]) ?(?:[/,|]|or) ?n|n ?/ ?(y))(?:[/,|][^\s\])]*)?[\])]${AFTER_HINT}`,
  'i',
);
const WORDS = new RegExp(
  String.raw`(?:[[(]yes ?(?:/|or) ?no(?:/\S*)?[\])]|'yes',? (?:or )?'no'[\w ]*)${AFTER_HINT}`,
  'i',
);
const SPELLED_OUT = new RegExp(String.raw`(?:\by/n|[[(]y[\])]es ?[/,] ?[[(]n[\])]o\b.{0,80})${AFTER_HINT}`, 'i');
/** `([y]/n)`, as conda and Jupyter mark the default. */
const DEFAULT_MARKED = new RegExp(String.raw`\((?:\[y\]/n|y/\[n\])\)${AFTER_HINT}`, 'i');
/** npm shows only its default, and takes any other answer for no. */
const NPM_INSTALL = /^Ok to proceed\? \(y\)$/;
/** rm, cp, mv, ln and `find -ok` ask with a bare question mark, and take `y` in every locale. */
const FILE_UTILITY = /^(?:(?:\S*\/)?(?:rm|cp|mv|ln) ?: .*|< .* > )[?？]$/;

/** What to type for yes and for no, where the question itself says so. */
export function yesAndNo(text: string): Record<Choice, string> | undefined {
  if (WORDS.test(text)) return { allow: 'yes', deny: 'no' };
  const letters = LETTERS.exec(text);
  if (letters) return { allow: (letters[1] ?? 'y').toLowerCase(), deny: 'n' };
  const takesLetters = [SPELLED_OUT, DEFAULT_MARKED, NPM_INSTALL, FILE_UTILITY].some((form) => form.test(text));
  return takesLetters ? { allow: 'y', deny: 'n' } : undefined;
}

/** Ends in a question mark or a colon, perhaps with a default after it, or starts with `? ` as in Inquirer. */
export function soundsLikeAQuestion(text: string): boolean {
  if (!/\p{L}/u.test(text)) return text === '#?';
  return /[?:？：](?:\s*[[(][^\])]*[\])])?[\s›»>]*$|^\? \S/.test(text) || yesAndNo(text) !== undefined;
}

/** Names a field, as `Word:` does, and neither asks a question nor lists keys to choose from. */
export function isLabel(text: string): boolean {
  return /[:：]$/.test(text) && !/[?？]|[[(][^\])]*[/,|-][^\])]*[\])]\s*[:：]$/.test(text);
}

/** Asks for nothing but a key press, as in "Press Enter to continue", and offers no text to type instead. */
export function asksForEnter(text: string): boolean {
  const press =
    /(?:^|[.!,:-]\s+|^\W+)(?:please )?(?:press|hit) (?:the )?[[<'"]?(?:(?:return\/)?enter|return|any key|a key)\b(.*)$/i;
  const rest = press.exec(text)?.[1];
  // What Enter does may be to refuse, to leave or to take a default, and none of those is an allow.
  return rest !== undefined && /^\W*(?:key\W*)?(?:$|(?:to (?:continue|proceed|begin|start|go on)|when)\b)/i.test(rest);
}

/** Whether this is the prompt of a shell, a REPL or a chat, which waits for any input and asks no question. */
export function isCommandPrompt(text: string): boolean {
  if (yesAndNo(text) || /^\p{Lu}\p{L}* [\p{L} ']+[?:]? ?>+$|\? ?>+$|^\? \S|\d%$/u.test(text)) return false;
  return /[$#%>❯›»λ]$|^(?:\.{3}:?|In \[\d+\]:|\((?:Pdb|gdb|lldb)\+*\)|irb\(.*|➜ .*)$/.test(text);
}

/** A row that tells which keys work, as the footer of a dialog does. */
export function isKeyHint(row: string): boolean {
  return (
    /\b(?:enter|esc(?:ape)?|tab|space|arrow)\b|[↑↓⏎⇆]|ctrl\+/i.test(row) &&
    /\b(?:press|confirm|cancel|select|navigate|submit|continue|dismiss|toggle|saves?|pick|back|move|skip)\b/i.test(row)
  );
}

/** Masks countdowns and spinners, so that a question that shows one stays the same question. */
export function withoutTicking(text: string): string {
  return text.replace(/\b\d+ ?(?:s|secs?|seconds?)\b|[\u2800-\u28ff◐◓◑◒]/g, '~');
}
