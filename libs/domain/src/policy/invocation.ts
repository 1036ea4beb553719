import { gitSubcommandAt } from '../shell/git.js';
import { splitAtEquals } from '../shell/options.js';
import { usualFlags, usualSubcommand } from '../shell/synonyms.js';
import { isSingle, mayBeOption, nameSet, type Word } from '../shell/word.js';

export interface Flag {
  /** With its dashes. A cluster gives one flag for each letter. */
  readonly name: string;
  /** One name for all known spellings of the flag: `-r` for `-R` and `--recursive`. */
  readonly usual: string;
  readonly attached: string | undefined;
  readonly next: Word | undefined;
}

export interface Operand {
  readonly word: Word;
  /** The flag right before it, whose value it may really be. */
  readonly after: Flag | undefined;
  /** It is known to be the value of the flag before it. */
  readonly isValue?: boolean;
}

/** A command's arguments, sorted without knowing which of the program's options take a value. */
export interface Invocation {
  readonly flags: readonly Flag[];
  readonly operands: readonly Operand[];
  /** An expansion among the arguments could turn into further flags. */
  readonly mayGainFlags: boolean;
}

const NO_CLUSTERS = nameSet('find go terraform tofu java gcc clang openssl ffmpeg xcodebuild');

export function parseInvocation(program: string, args: readonly Word[]): Invocation {
  const subcommandAt = program === 'git' ? gitSubcommandAt(args) : -1;
  const command = program === 'git' ? `git ${usualSubcommand(program, args[subcommandAt]?.text ?? '')}` : program;
  const flags: Flag[] = [];
  const operands: Operand[] = [];
  let after: Flag | undefined;
  let optionsEnded = false;
  let mayGainFlags = false;
  let isPastSubcommand = false;

  for (const [at, word] of args.entries()) {
    const { text } = word;
    if (word.expansion && !optionsEnded && mayBeOption(word)) mayGainFlags = true;
    if (text === '--' && !optionsEnded) {
      // After a flag it may be that flag's value, and then more options can follow.
      optionsEnded = after === undefined;
      after = undefined;
    } else if (optionsEnded || !/^-./s.test(text)) {
      // `cargo +nightly publish` picks a toolchain.
      if (at > 0 || !text.startsWith('+') || program !== 'cargo') {
        const operand = {
          after: at === subcommandAt ? undefined : after,
          isValue: at < subcommandAt && isSingle(word),
        };
        const named = isPastSubcommand || word.expansion ? word : { ...word, text: usualSubcommand(program, text) };
        operands.push({ ...operand, word: named });
        isPastSubcommand ||= operand.after === undefined && !operand.isValue;
      }
      after = undefined;
    } else {
      const found = flagsIn(text, args[at + 1], NO_CLUSTERS.has(program)).flatMap((flag) =>
        usualFlags(at < subcommandAt ? program : command, flag.name).map((usual, _, all) => ({
          ...flag,
          usual,
          name: all.length > 1 ? usual : flag.name,
        })),
      );
      for (const flag of found) flags.push(flag);
      after = text.includes('=') ? undefined : found.at(-1);
      if (word.expansion?.into === 'words') operands.push({ word, after });
    }
  }
  return { flags, operands, mayGainFlags };
}

function flagsIn(text: string, next: Word | undefined, noClusters: boolean): Omit<Flag, 'usual'>[] {
  if (text.startsWith('--') || noClusters || text.includes('*')) {
    const [name, attached] = splitAtEquals(text);
    return [{ name: noClusters ? name.replace(/^--/, '-') : name, attached, next }];
  }
  const letters = /^-([A-Za-z\d]*)/.exec(text)?.[1] || text.charAt(1);
  return [...new Set(letters)].map((letter) => ({
    name: `-${letter}`,
    attached: text.slice(text.indexOf(letter, 1) + 1) || undefined,
    next,
  }));
}
