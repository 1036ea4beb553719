import { scriptIn, type Effect } from './effect.js';
import { mayBeOption, nameSet, type Word } from './word.js';

const BOURNE_SHELLS = nameSet('bash rbash sh dash ash hush ksh ksh93 mksh posh yash zsh');
const OTHER_SHELLS = nameSet('fish csh tcsh nu elvish xonsh rc pwsh powershell');
const PLAIN_LONG_OPTIONS = nameSet('--login --noprofile --norc --posix --restricted --verbose --noediting');
const PLAIN_SETTINGS = nameSet('errexit nounset pipefail xtrace verbose noglob noclobber noexec errtrace');
/** A script's path that may stand for standard input or another descriptor. */
export const INPUT = /^-$|(?:^|\/)(?:dev|proc|fd)\/|(?:^|\/)stdin$/;

export const isShell = (program: string): boolean => BOURNE_SHELLS.has(program) || OTHER_SHELLS.has(program);

export const quotesLikeBash = (program: string): boolean => BOURNE_SHELLS.has(program);

/** Reads the options of a shell or of `set`. They are `plain` if they leave the meaning of later commands as it is. */
export function readShellOptions(args: readonly Word[]): { letters: string; plain: boolean; operandsAt: number } {
  let letters = '';
  let plain = true;
  let at = 0;
  for (let word = args[at]; word && /^[-+]/.test(word.text); word = args[at]) {
    const { text } = word;
    at++;
    if (text === '--' || text === '-') break;
    if (text.startsWith('--')) {
      plain &&= PLAIN_LONG_OPTIONS.has(text);
      if (text === '--rcfile' || text === '--init-file') at++;
      continue;
    }
    letters += text.slice(1);
    plain &&= /^[-+][cCeEflnorsuvx]+$/.test(text);
    for (const letter of text) {
      if (letter !== 'o' && letter !== 'O') continue;
      const setting = args[at++];
      plain &&= setting === undefined || PLAIN_SETTINGS.has(setting.text);
    }
  }
  return { letters, plain, operandsAt: at };
}

/** Where the file that a shell is told to run stands among its arguments. */
export function scriptFileAt(program: string, args: readonly Word[]): number | undefined {
  if (!isShell(program)) return undefined;
  const { letters, operandsAt } = readShellOptions(args);
  return /[cs]/.test(letters) || operandsAt >= args.length ? undefined : operandsAt;
}

export function shellEffects(program: string, args: readonly Word[]): Effect[] {
  if (args.length === 1 && /^--(?:version|help)$/.test(args[0]?.text ?? '')) return [];
  const { letters, plain, operandsAt } = readShellOptions(args);
  const first = args[operandsAt];
  const effects: Effect[] = [];
  if (!plain) effects.push({ unreadable: `These options change how \`${program}\` reads its script.` });

  if (letters.includes('c')) {
    // zsh runs code from glob qualifiers, expansion flags and `=name`, all of which bash takes for plain words.
    const foreign = OTHER_SHELLS.has(program) || (program === 'zsh' && /[$(]|(?:^|[\s;&|])=/.test(first?.text ?? ''));
    if (foreign) effects.push({ unreadable: `The script is written for \`${program}\`, and Belay reads only bash.` });
    return [...effects, ...scriptIn(first, program.endsWith('bash') ? 'bash' : 'posix')];
  }
  if (!first || letters.includes('s') || INPUT.test(first.text) || (first.expansion && mayBeOption(first))) {
    return [{ unreadable: `\`${program}\` would read its script from its input, which Belay cannot see.` }];
  }
  if (first.expansion)
    effects.push({ unreadable: "The script's name holds an expansion, so Belay cannot tell which would run." });
  return [...effects, { runs: args.slice(operandsAt), guessed: true }];
}
