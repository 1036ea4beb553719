import { posix } from 'node:path';
import { optionsNamed, readArguments } from './options.js';
import { settingsIn } from './variables.js';
import { programOf, type Setting, type Word } from './word.js';
import { WRAPPERS } from './wrapper-table.js';

/** Null is a value that only the running shell will know. */
type Variables = Readonly<Record<string, string | null>>;

/** The folder and the variables with which a command starts. */
export interface Surroundings {
  readonly cwd: string | null;
  readonly env: Variables;
  /** A shell's variables that it has not exported. */
  readonly locals: Variables;
}

/** What the shell will make of a word, if that takes no more than looking up variables. */
export function valueOf({ text, expansion, fromHome }: Word, { env, locals }: Surroundings): string | null {
  const written = fromHome ? `$HOME${text.slice(1)}` : text;
  if (!expansion && !fromHome) return text;
  if (expansion?.into === 'names') return null;
  const pieces = written.split(/(\$\w+|\$\{\w+\})/).map((piece, at) => {
    if (at % 2 === 0) return /[$`]|^[~<>]/.test(piece) ? null : piece;
    const name = piece.replace(/[${}]/g, '');
    return [locals, env].find((variables) => Object.hasOwn(variables, name))?.[name] ?? null;
  });
  return pieces.includes(null) ? null : pieces.join('');
}

export function exporting(around: Surroundings, settings: readonly Setting[]): Surroundings {
  return settings.reduce(
    (each, [name, value]) => ({ ...without(each, [name]), env: { ...each.env, [name]: valueOf(value, each) } }),
    around,
  );
}

/** An assignment with no command reaches later ones only if the variable is exported already. */
export function assigning(around: Surroundings, settings: readonly Setting[]): Surroundings {
  return settings.reduce(
    (each, [name, value]) =>
      name in each.env
        ? exporting(each, [[name, value]])
        : { ...each, locals: { ...each.locals, [name]: valueOf(value, each) } },
    around,
  );
}

/** What a builtin such as `cd` or `export` leaves behind for the commands after it. */
export function afterBuiltin(words: readonly Word[], around: Surroundings): Surroundings {
  const { operands } = readArguments(words.slice(1), '');
  switch (programOf(words)) {
    case 'cd':
    case 'pushd':
      return movedTo(operands[0] ?? { text: '~', fromHome: true }, around);
    case 'popd':
      return { ...around, cwd: null };
    case 'unset':
      return without(
        around,
        operands.map(({ text }) => text),
      );
    case 'export': {
      const named = operands.filter(({ text }) => Object.hasOwn(around.locals, text));
      const exported = Object.fromEntries(named.map(({ text }) => [text, around.locals[text] ?? null]));
      return exporting({ ...around, env: { ...around.env, ...exported } }, settingsIn(operands));
    }
    default:
      return around;
  }
}

/** What a wrapper hands to its command. `own` are the arguments before that command. */
export function insideWrapper(program: string, own: readonly Word[], around: Surroundings): Surroundings {
  const wrapper = WRAPPERS.get(program);
  if (!wrapper) return around;
  const given = readArguments(own, wrapper.options);
  const values = (options: string | true | undefined) =>
    optionsNamed(given, options === true ? undefined : options).flatMap(({ value }) => value ?? []);
  const clears =
    optionsNamed(given, wrapper.clears).length > 0 || (program === 'env' && given.operands[0]?.text === '-');
  const kept = without(around, clears ? Object.keys(around.env) : values(wrapper.unsets).map(({ text }) => text));
  // The shell has expanded these before the wrapper changes anything.
  const set = settingsIn(wrapper.assigns ? given.operands : []).map(
    ([name, value]) => [name, valueOf(value, around)] as const,
  );
  const folder = values(wrapper.moves).at(-1);
  const { cwd } = folder ? movedTo(folder, around) : around;
  return { ...around, cwd, env: { ...kept.env, ...Object.fromEntries(set) } };
}

function movedTo(target: Word, around: Surroundings): Surroundings {
  const folder = target.text === '-' ? null : valueOf(target, around);
  const from = folder?.startsWith('/') ? '/' : around.cwd;
  return { ...around, cwd: folder === null || from === null ? null : posix.resolve(from, folder) };
}

function without(around: Surroundings, names: readonly string[]): Surroundings {
  const kept = (all: Variables) => Object.fromEntries(Object.entries(all).filter(([name]) => !names.includes(name)));
  return { ...around, env: kept(around.env), locals: kept(around.locals) };
}
