import { forEachChild, parse, type Command, type CommandArgument, type Redirect, type SyntaxNode } from 'unbash';
import { builtinEffects } from './builtins.js';
import { constantOutput } from './constant-output.js';
import type { Dialect, Effect } from './effect.js';
import { evaluationsIn, isBashOnly, isNumber } from './evaluation.js';
import { visitInOrder } from './flow.js';
import { asUnlikely, entered, folderChange, union } from './folders.js';
import { mayPlaceLinks } from './links.js';
import { isMalformed } from './malformed.js';
import { isShell, shellEffects } from './shells.js';
import { Steps, STEPS_MAX, TooComplex, type Step, unreadable } from './steps.js';
import { settingsOf, UNKNOWN_VALUE } from './variables.js';
import { programOf, readWord, joinWords, type SimpleCommand, type Word } from './word.js';
import { wrapperEffects } from './wrappers.js';

const COMMAND_LENGTH_MAX = 65_536;
const NESTING_MAX = 32;
const TOO_DEEP = `The command is nested more than ${NESTING_MAX} levels deep.`;

const NESTS = new Set<SyntaxNode['type']>([
  'Script',
  'CompoundList',
  'ParameterExpansion',
  'ArithmeticGroup',
  'TestGroup',
]);

/** Nodes whose contents may not run in the written order: they repeat, run in parallel, or run before a redirect. */
const UNORDERED = new Set<SyntaxNode['type']>([
  'Pipeline',
  'CommandExpansion',
  'ArithmeticCommandExpansion',
  'ProcessSubstitution',
  'Coproc',
  'Function',
  'For',
  'Select',
  'ArithmeticFor',
  'While',
]);

interface Scope {
  readonly source: string;
  readonly dialect: Dialect;
  readonly depth: number;
  readonly guessed: boolean;
  /** The variables of enclosing loops that are known to hold numbers. */
  readonly counters: readonly string[];
  readonly inFunction: boolean;
  /** The command that the assignment at hand stands before. */
  readonly prefixOf?: SimpleCommand | undefined;
}

/** Everything that bash would run or write for this command, and each part of it that cannot be judged. */
export function readCommand(command: string, directory?: string): readonly Step[] {
  const tooLarge = (why: string) => [unreadable('', why, 'command_too_large')];
  if (command.length > COMMAND_LENGTH_MAX)
    return tooLarge(`The command is longer than ${COMMAND_LENGTH_MAX} characters.`);
  const steps = new Steps();
  if (directory !== undefined) {
    steps.run({ words: [{ text: 'cd' }, { text: directory }], settings: [] }, { guessed: true, inFunction: false });
    steps.folders = entered(steps.folders, { text: directory });
  }
  try {
    readScript(command, steps, { dialect: 'bash', depth: 0, guessed: false, inFunction: false });
  } catch (error) {
    if (error instanceof TooComplex) return tooLarge(error.message);
    if (error instanceof RangeError) return tooLarge(TOO_DEEP);
    throw error;
  }
  return steps.finish();
}

function readScript(source: string, steps: Steps, scope: Omit<Scope, 'source' | 'counters'>): void {
  steps.spend(source.length);
  refuseIfSlowToParse(source);
  if (/[\0-\x08\x0b-\x1f\x7f]/.test(source))
    steps.unreadable(source, 'It holds a control character, which can hide what it does.');
  visit(parse(source), steps, { ...scope, source, counters: [] });
}

/** The parser reads a substitution again for each one around it, so plainly excessive nesting is refused first. */
function refuseIfSlowToParse(source: string): void {
  let open = 0;
  let hereDocuments = 0;
  for (const [token] of source.matchAll(/\$[({]|[)}]|<</g)) {
    if (token === '<<') hereDocuments++;
    else open = token.startsWith('$') ? open + 1 : Math.max(0, open - 1);
    if (open > 2 * NESTING_MAX) throw new TooComplex(TOO_DEEP);
    if (hereDocuments > STEPS_MAX / 4) throw new TooComplex('The command has too many here-documents to judge.');
  }
}

function deeper(scope: Scope): Scope {
  if (scope.depth > NESTING_MAX) throw new TooComplex(TOO_DEEP);
  return { ...scope, depth: scope.depth + 1 };
}

function visit(node: SyntaxNode, steps: Steps, outer: Scope): void {
  let scope = NESTS.has(node.type) ? deeper(outer) : outer;
  if (node.type === 'Script' && node.source !== undefined) scope = { ...scope, source: node.source };
  const text = () => scope.source.slice(node.pos, node.end);
  const visitChildren = (inner: Scope) => visitInOrder(node, steps, (child) => visit(child, steps, inner));

  if (node.type === 'CommandExpansion' || node.type === 'ProcessSubstitution') steps.spend(4 * node.text.length);
  if (UNORDERED.has(node.type) || (node.type === 'Statement' && node.background)) steps.loseOrder();
  if (isMalformed(node, scope.source)) steps.unreadable(text(), 'This is not valid bash.');
  if (scope.dialect === 'posix' && isBashOnly(node))
    steps.unreadable(text(), 'This means one thing to bash and another to `sh`, which may be the shell that runs it.');
  for (const found of evaluationsIn(node)) {
    if ('counts' in found) steps.count(found.counts, scope.counters.includes(found.counts));
    else apply('assigns' in found ? { ...found, command: scope.prefixOf } : found, text(), steps, scope);
  }

  switch (node.type) {
    case 'Redirect':
      visitChildren(scope);
      return redirect(node, steps);
    case 'Command':
      return simpleCommand(node, steps, scope);
    case 'CommandExpansion': {
      const constant = constantOutput(node);
      if (constant) steps.printConstant(constant.program);
      return visitChildren({ ...scope, prefixOf: undefined, guessed: scope.guessed || constant !== undefined });
    }
    case 'Redirected':
      for (const each of node.redirects) visit(each, steps, scope);
      // If a redirect fails, the command does not run.
      return visitInOrder(node, steps, (child) => child === node.command && visit(child, steps, scope));
    case 'Function':
      steps.define(node.name.value);
      return visitChildren({ ...scope, counters: [], inFunction: true });
    case 'For':
    case 'Select': {
      const name = node.name.text;
      const counts = node.wordlist?.every(
        (word) => isNumber(word.text) || /^\{\d+\.\.\d+(?:\.\.\d+)?\}$/.test(word.text),
      );
      steps.bind(name, counts === true);
      return visitChildren(counts ? { ...scope, counters: [...scope.counters, name] } : scope);
    }
    case 'ArithmeticFor': {
      const [, name] = /^for\s*\(\(\s*(\w+)\s*=\s*\d+\s*;/.exec(text()) ?? [];
      return visitChildren(name ? { ...scope, counters: [...scope.counters, name] } : scope);
    }
    default:
      return visitChildren(scope);
  }
}

function redirect({ operator, target }: Redirect, steps: Steps): void {
  if (!target) return steps.unreadable(operator, 'The redirect has no target.');
  if (target.parts?.length === 1 && target.parts[0]?.type === 'ProcessSubstitution') return;
  const word = readWord(target);
  const copiesDescriptor = operator.endsWith('&') && /^(?:\d+-?|-)$/.test(word.text);
  if (copiesDescriptor) return;
  // `>&word` expands its word a second time.
  if (operator.endsWith('&') && /[$`<>*?[{~\\'"]/.test(word.text))
    steps.unreadable(word.text, 'Bash expands the target of this redirect twice, which can run a command.');
  if (operator === '<' || operator === '<&') steps.read(word);
  else steps.write(word);
}

/** In `IFS= read`, the assignment lasts for that one builtin, so only its value is left to look at. */
function splitsForRead({ name }: Command, child: SyntaxNode): SyntaxNode | undefined {
  return name?.text === 'read' &&
    child.type === 'Assignment' &&
    child.text.startsWith('IFS=') &&
    child.value.type === 'Word'
    ? child.value
    : undefined;
}

function simpleCommand(node: Command, steps: Steps, outer: Scope): void {
  const { name, args, prefix, redirects } = node;
  const scope = { ...outer, prefixOf: undefined };
  const words = name ? [readWord(name), ...args.map(readArgument)] : [];
  const command = { words, settings: settingsOf(node) };
  const before = steps.folders;
  const assignments = new Set<SyntaxNode>(name ? prefix : []);
  // Its substitutions and redirects take effect before it runs.
  forEachChild(node, (child) =>
    visit(splitsForRead(node, child) ?? child, steps, assignments.has(child) ? { ...scope, prefixOf: command } : scope),
  );
  steps.folders = before;
  if (!name) return;
  run({ ...command, written: scope.source.slice(name.pos, (args.at(-1) ?? name).end) }, steps, scope);

  const change = folderChange(words);
  if (change?.plain) steps.move({ ok: entered(before, change.target), failed: asUnlikely(before) });
  else if (change) apply({ enters: change.target }, '', steps, scope);
  else if (redirects.length === 0 && /^exit(?: \d{1,3})?$/.test(joinWords(words)) && name.text === 'exit')
    steps.folders = [];
}

function readArgument(argument: CommandArgument): Word {
  if (argument.type === 'Word') return readWord(argument);
  if (argument.value.type === 'ArrayValue') return { text: argument.text };
  const lead = `${argument.name}=`;
  const { text, expansion } = readWord(argument.value);
  return { text: lead + text, ...(expansion && { expansion: { into: 'text', lead, tail: '' } }) };
}

function run(command: SimpleCommand & { readonly written?: string }, steps: Steps, scope: Scope): void {
  const { words } = command;
  const [name, ...args] = words;
  if (!name) return;
  steps.run(command, scope);
  if (scope.guessed && name.expansion) return;
  if (name.expansion)
    return steps.unreadable(
      joinWords(words),
      "The program's name holds an expansion, so Belay cannot tell what would run.",
    );
  if (name.text.startsWith('-'))
    return steps.unreadable(joinWords(words), "An option stands where a program's name should.");

  const program = programOf(words);
  const effects = isShell(program)
    ? shellEffects(program, args)
    : [...builtinEffects(program, args), ...wrapperEffects(program, args)];
  if (mayPlaceLinks(program, args)) effects.push({ changes: 'links' });
  const text = effects.length > 0 ? joinWords(words) : '';
  for (const effect of effects) apply(effect, text, steps, scope);
}

function apply(effect: Effect, text: string, steps: Steps, scope: Scope): void {
  if ('runs' in effect || 'script' in effect) {
    // A wrapper may repeat its command, or leave it running.
    steps.loseOrder();
    const guessed = scope.guessed || effect.guessed === true;
    const before = steps.folders;
    if ('runs' in effect) {
      run({ words: effect.runs, settings: effect.settings ?? [] }, steps, { ...deeper(scope), guessed });
      // `command cd` moves the shell, and `env cd` does not.
      const change = folderChange(effect.runs);
      if (change) apply({ enters: change.target }, text, steps, scope);
    } else readScript(effect.script, steps, { ...scope, dialect: effect.dialect, guessed });
    steps.folders = union(before, asUnlikely(steps.folders));
  } else if ('enters' in effect) {
    steps.folders = union(entered(steps.folders, effect.enters), asUnlikely(steps.folders));
    steps.change('directory');
  } else if ('assigns' in effect) steps.assign([effect.assigns, effect.value ?? UNKNOWN_VALUE], effect.command);
  else if ('binds' in effect) steps.bind(effect.binds, false);
  else if ('writes' in effect) steps.write(effect.writes);
  else if ('changes' in effect) steps.change(effect.changes);
  else steps.unreadable(text, effect.unreadable, { sourcing: effect.sourcing, arithmetic: effect.arithmetic });
}
