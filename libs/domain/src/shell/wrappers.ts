import { scriptIn, type Effect } from './effect.js';
import { gitSubcommandAt } from './git.js';
import { packageProgramAt } from './package-runners.js';
import { optionsNamed, readArguments, type Arguments } from './options.js';
import { settingsIn } from './variables.js';
import { isSingle, nameSet, joinWords, unknownWords, type Setting, type Word } from './word.js';
import { WRAPPERS, type Wrapper } from './wrapper-table.js';

const FIND_ACTIONS = nameSet('-exec -execdir -ok -okdir');
const BUILD_THEIR_COMMAND = nameSet(
  'parallel sem at batch newgrp sg scriptlive systemd-run run-parts entr coreutils bwrap hyperfine',
);

const SSH_OPTIONS = 'B= b= c= D= E= e= F= I= i= J= L= l= m= O= o= p= Q= R= S= W= w=';

/** What a program that runs other programs is going to run. Nothing, for any other program. */
export function wrapperEffects(program: string, args: readonly Word[]): Effect[] {
  if (program === 'find') return findEffects(args);
  if (program === 'git') return gitEffects(args);
  if (BUILD_THEIR_COMMAND.has(program)) {
    return [
      { unreadable: `Belay cannot tell what \`${program}\` would run.` },
      { runs: withoutOptions(args), guessed: true },
    ];
  }
  // A rule that allows `npx` or `ssh` also matches the command inside it, so that command needs no rule of its own.
  const launched = packageProgramAt(program, args);
  if (launched !== undefined) return [{ runs: args.slice(launched), guessed: true }];
  if (program === 'ssh') {
    const remote = readArguments(readArguments(args, SSH_OPTIONS).operands.slice(1), SSH_OPTIONS).operands;
    return [{ script: joinWords(remote), dialect: 'bash', guessed: true }];
  }
  const wrapper = WRAPPERS.get(program);
  if (!wrapper) return [];

  const namesArchitecture = program === 'setarch' && args[0] && !args[0].expansion && !args[0].text.startsWith('-');
  const given = readArguments(
    args.slice(namesArchitecture ? 1 : 0),
    `${wrapper.options} help version`,
    wrapper.permutes,
  );
  const effects = optionEffects(program, wrapper, given);
  if (optionsNamed(given, `${wrapper.idle ?? ''} help version`).length > 0) return effects;
  return [...effects, ...commandEffects(program, wrapper, given)];
}

/** What git runs for each submodule, commit or step of a search. An allow must spell these forms out anyway. */
function gitEffects(args: readonly Word[]): Effect[] {
  const [subcommand, ...rest] = args.slice(gitSubcommandAt(args));
  const [verb, ...after] = withoutOptions(rest);
  const guess = (script: string): Effect => ({ script, dialect: 'bash', guessed: true });
  if (subcommand?.text === 'submodule' && verb?.text === 'foreach') return [guess(joinWords(withoutOptions(after)))];
  if (subcommand?.text === 'bisect' && verb?.text === 'run') return [{ runs: after, guessed: true }];
  if (subcommand?.text !== 'rebase') return [];
  const scripts = optionsNamed(readArguments(rest, 'x= exec= i interactive', true), 'x exec');
  return scripts.flatMap(({ value }) => (value ? guess(value.text) : []));
}

function withoutOptions(args: readonly Word[]): readonly Word[] {
  const first = args.findIndex((word) => !word.text.startsWith('-'));
  return first < 0 ? [] : args.slice(first);
}

function optionEffects(program: string, wrapper: Wrapper, given: Arguments): Effect[] {
  const has = (list: string | true | undefined) => list === true || optionsNamed(given, list).length > 0;
  const effects: Effect[] = [];
  if (!given.certain || has(wrapper.opaque) || !given.operands.slice(0, wrapper.operands ?? 0).every(isSingle)) {
    effects.push({ unreadable: `Belay cannot tell what \`${program}\` would run with these arguments.` });
  }
  for (const { value } of optionsNamed(given, wrapper.writes)) {
    // strace pipes its output into a command when the name starts with one of these.
    if (value)
      effects.push(
        /^[|!]/.test(value.text)
          ? { unreadable: 'This output file is really a pipe into a command.' }
          : { writes: value },
      );
  }
  if (program === 'script') effects.push({ writes: given.operands[0] ?? { text: 'typescript' } });
  if (program === 'env') {
    // Without PATH, a program is looked for elsewhere.
    const unset = optionsNamed(given, wrapper.unsets).map(({ value }) => value);
    if (unset.some((name) => name?.expansion ?? name?.text === 'PATH')) effects.push({ assigns: 'PATH' });
  }
  const folder = wrapper.moves === true ? undefined : optionsNamed(given, wrapper.moves).at(-1)?.value;
  if (folder) effects.push({ enters: folder });
  else if (has(wrapper.moves)) effects.push({ changes: 'directory' });
  if (has(wrapper.reroots)) effects.push({ changes: 'links' });
  return effects;
}

function commandEffects(program: string, wrapper: Wrapper, given: Arguments): Effect[] {
  const scripts = optionsNamed(given, wrapper.script).flatMap(({ value }) => scriptIn(value, 'posix'));
  if (scripts.length > 0) return scripts;

  // chrt's priority is optional in newer versions.
  const own = program === 'chrt' && !/^\d+$/.test(given.operands[0]?.text ?? '') ? 0 : (wrapper.operands ?? 0);
  let command = given.operands.slice(own);
  let settings: Setting[] = [];
  if (wrapper.assigns) {
    if (command[0]?.text === '-') command = command.slice(1);
    const found = command.findIndex((word) => !isSingle(word) || !(word.expansion?.lead ?? word.text).includes('='));
    const count = found < 0 ? command.length : found;
    settings = settingsIn(command.slice(0, count));
    command = command.slice(count);
  }
  const effects = settings.map(([assigns, value]): Effect => ({
    assigns,
    value,
    command: { words: command, settings },
  }));

  if (program === 'xargs') return [{ runs: withInput(command, given) }];
  if (program === 'flock' && /^(?:-c|--command)$/.test(command[0]?.text ?? '')) return scriptIn(command[1], 'posix');
  if (program === 'watch' && optionsNamed(given, 'x exec').length === 0) {
    const text = joinWords(command);
    return scriptIn(command.some((word) => word.expansion) ? unknownWords(text) : { text }, 'posix');
  }
  const takesCommand = wrapper.script === undefined || !wrapper.permutes || optionsNamed(given, 'u user').length > 0;
  if (takesCommand && command.length > 0) return [...effects, { runs: command, settings }];
  return wrapper.shellByDefault
    ? [{ unreadable: `\`${program}\` would start a shell that reads its input, which Belay cannot see.` }]
    : effects;
}

function withInput(command: readonly Word[], given: Arguments): readonly Word[] {
  const words = command.length > 0 ? command : [{ text: 'echo' }];
  const input = unknownWords('<input>');
  const replace = optionsNamed(given, 'I i replace').at(-1);
  if (!replace) return [...words, input];
  if (replace.value?.expansion) return words.map(({ text }) => unknownWords(text));
  const filled = words.map((word) => withPlaceholder(word, replace.value?.text ?? '{}'));
  // A later option that counts lines or arguments cancels the replacement, and the input is appended again.
  return optionsNamed(given, 'L l n max-lines max-args').length > 0 ? [...filled, input] : filled;
}

function withPlaceholder(word: Word, placeholder: string): Word {
  const { text } = word;
  if (word.expansion) return unknownWords(text);
  if (!text.includes(placeholder)) return word;
  const lead = text.slice(0, text.indexOf(placeholder));
  return { text, expansion: { into: 'text', lead, tail: '' } };
}

function findEffects(args: readonly Word[]): Effect[] {
  const effects: Effect[] = [];
  let end = -1;
  for (const [at, { text }] of args.entries()) {
    if (!FIND_ACTIONS.has(text)) continue;
    // `-name -exec` makes the word a value, and then the real action starts inside what looks like its command.
    if (at < end)
      return [...effects, { unreadable: 'Belay cannot tell where one action of `find` ends and the next begins.' }];
    end = at + 1;
    while (end < args.length && args[end]?.text !== ';' && !(args[end]?.text === '+' && args[end - 1]?.text === '{}'))
      end++;
    if (text.endsWith('dir')) effects.push({ changes: 'directory' });
    const batched = args[end]?.text === '+';
    const fill = (word: Word) => (batched && word.text === '{}' ? unknownWords('{}') : withPlaceholder(word, '{}'));
    effects.push({ runs: args.slice(at + 1, end).map(fill) });
  }
  return effects;
}
