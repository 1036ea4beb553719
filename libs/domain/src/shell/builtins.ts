import type { Effect } from './effect.js';
import { optionsNamed, readArguments, splitAtEquals } from './options.js';
import { INPUT, readShellOptions } from './shells.js';
import { settingsIn } from './variables.js';
import { isSingle, mayBeOption, joinWords, type Word } from './word.js';

const unreadable = (why: string): Effect[] => [{ unreadable: why }];

/** What a builtin does to the shell that runs it. Nothing, for any other program. */
export function builtinEffects(program: string, args: readonly Word[]): Effect[] {
  switch (program) {
    case 'chdir':
    case 'popd':
      return [{ changes: 'directory' }];
    case 'eval':
      return [
        { unreadable: '`eval` builds its command as it runs, so Belay cannot tell what that will be.' },
        { script: joinWords(args), dialect: 'bash', guessed: true },
      ];
    case 'source':
    case '.': {
      const isNamed = args[0] && !args[0].expansion && !mayBeOption(args[0]) && !INPUT.test(args[0].text);
      const sourcing = isNamed && { sourcing: [{ text: program }, ...args] };
      return [{ unreadable: 'Belay does not read a sourced file, which can do anything.', ...sourcing }];
    }
    case 'trap':
      return trapEffects(args);
    case 'alias':
    case 'hash':
    case 'enable':
    case 'shopt':
    case 'setopt':
    case 'emulate':
    case 'history':
      return args.every(({ text }) => /^(?:-r|\d+)$/.test(text)) && (program !== 'history' || !args.some(mayBeOption))
        ? []
        : unreadable(`\`${program}\` can change what later commands mean.`);
    case 'bind':
    case 'compgen':
    case 'complete':
    case 'fc':
    case 'let':
      return unreadable(`\`${program}\` can run code that is in its arguments.`);
    case 'jobs':
      return readArguments(args, 'l n p r s').certain ? [] : unreadable('With these options `jobs` can run a command.');
    case 'set': {
      const { plain, operandsAt } = readShellOptions(args);
      const first = args[operandsAt];
      const hidden = first?.expansion && mayBeOption(first) && args[operandsAt - 1]?.text !== '--';
      return plain && !hidden ? [] : unreadable('These shell settings can change what later commands mean.');
    }
    case 'export':
    case 'declare':
    case 'typeset':
    case 'local':
    case 'readonly':
    case 'unset':
      return declarationEffects(program, args);
    case 'read':
      return bindings(args, 'e E r s a= d= i= n= N= p= t= u=', 'a', true);
    case 'mapfile':
    case 'readarray':
      return bindings(args, 't d= n= O= s= u=', '', true);
    case 'printf':
      return [...bindings(args, 'v=', 'v', false), ...countsIntoVariable(args)];
    case 'wait':
      return args.every(({ text }) => text === '$!') ? [] : bindings(args, 'f n p=', 'p', false);
    case 'getopts':
      return args.slice(0, 2).every(isSingle) && args[0]?.text !== '--'
        ? [{ binds: args[1]?.text ?? '' }]
        : unreadable('Belay cannot tell which variable `getopts` would set.');
    case 'test':
    case '[':
      return testsSubscript(args)
        ? [{ unreadable: 'This may test an array element, whose subscript can run a command.', arithmetic: true }]
        : [];
    default:
      return [];
  }
}

function trapEffects(args: readonly Word[]): Effect[] {
  const [action] = readArguments(args, 'l p').operands;
  if (!action || action.text === '' || action.text === '-') return [];
  return [
    { unreadable: '`trap` runs its command later, at a moment that Belay cannot foresee.' },
    { script: action.text, dialect: 'bash', guessed: true },
  ];
}

function declarationEffects(program: string, args: readonly Word[]): Effect[] {
  // Other attributes make a variable a reference or a number, and then its value is evaluated.
  const { operands, certain, options } = readArguments(args, 'g p r v x');
  if (!certain) return unreadable(`With these options \`${program}\` can run code that is in a value.`);
  if (options.some(({ name }) => name === 'p') && operands.every(({ text }) => /^\w+$/.test(text))) return [];
  return operands.flatMap((word): Effect[] => {
    const [name, value] = splitAtEquals(word.text);
    if (!isSingle(word) || value?.startsWith('('))
      return unreadable(`\`${program}\` can run code that is in this value.`);
    return [{ assigns: name, value: settingsIn([word])[0]?.[1] }];
  });
}

/** The variables that a builtin fills: the values of the options in `naming`, and perhaps its operands. */
function bindings(args: readonly Word[], syntax: string, naming: string, operandsAreNames: boolean): Effect[] {
  const given = readArguments(args, syntax);
  if (!given.certain) return unreadable('These arguments may set a variable or run a command.');
  const variables = optionsNamed(given, naming).flatMap(({ value }) => value ?? []);
  return [...variables, ...(operandsAreNames ? given.operands : [])].map(({ text }) => ({ binds: text }));
}

/** `printf %n PATH` sets PATH to the number of characters so far. */
function countsIntoVariable(args: readonly Word[]): Effect[] {
  const [format, ...values] = readArguments(args, 'v=').operands;
  if (!format || (values.length === 0 && isSingle(format))) return [];
  return format.expansion || /%[-+ #'\d.*hjlLtz]{0,32}n/.test(format.text)
    ? unreadable('This format may hold `%n`, with which `printf` sets a variable.')
    : [];
}

/** `test -v 'a[$(cmd)]'` runs the command, and either of the two words may come out of an expansion. */
function testsSubscript(args: readonly Word[]): boolean {
  const isOpen = (word: Word) => word.expansion !== undefined && word.expansion.into !== 'number';
  return args.some((word, at) => {
    if (!isSingle(word)) return true;
    const next = args[at + 1];
    const asksForVariable = word.text === '-v' || (isOpen(word) && mayBeOption(word));
    return asksForVariable && next !== undefined && (isOpen(next) || next.text.includes('['));
  });
}
