import type { Doubt } from './effect.js';
import { ANYWHERE, eitherWay, START, union, type Folder, type Outcome } from './folders.js';
import { isHarmlessToAssign, isHarmlessToBind, UNKNOWN_VALUE } from './variables.js';
import type { Setting, SimpleCommand, Word } from './word.js';

export const STEPS_MAX = 2_000;
/** Wrappers and nested scripts are read once for each level, so their total is bounded too. */
const WORK_MAX = 500_000;
/** Each `cd` may fail, and every later path is then judged from one more folder. */
const MOVES_MAX = 64;

export type UnreadableReason = 'command_unreadable' | 'command_too_large' | 'unsafe_assignment';

export interface RunStep extends SimpleCommand {
  readonly type: 'run';
  readonly guessed: boolean;
  readonly folders: readonly Folder[];
  /** Its words as they stand in the script, unless a wrapper runs it. */
  readonly written?: string | undefined;
}

export type Step =
  | RunStep
  /** `relinked`: another step may have made a link, and so changed what the path leads to. */
  | { readonly type: 'write'; readonly target: Word; readonly folders: readonly Folder[]; readonly relinked: boolean }
  | { readonly type: 'read'; readonly source: Word; readonly folders: readonly Folder[] }
  /** With a `command`, it lasts only for that. */
  | {
      readonly type: 'assign';
      readonly setting: Setting;
      readonly harmless: boolean;
      readonly command?: SimpleCommand | undefined;
    }
  | ({
      readonly type: 'unreadable';
      readonly text: string;
      readonly reason: UnreadableReason;
      readonly why: string;
    } & Doubt);

export function unreadable(
  text: string,
  why: string,
  reason: UnreadableReason = 'command_unreadable',
): Step & { type: 'unreadable' } {
  return { type: 'unreadable', text, reason, why };
}

export class TooComplex extends Error {}

/** Collects the steps of one command, and settles at the end what depends on the command as a whole. */
export class Steps {
  private readonly steps: Step[] = [];
  private readonly functions = new Set<string>();
  private readonly calledInFunctions = new Set<string>();
  private readonly counters = new Set<string>();
  private readonly holdText = new Set<string>();
  private readonly printConstants = new Set<string>();
  /** The first step that may run in a folder that is not known, and the first that may meet a new symbolic link. */
  private movedAt = Infinity;
  private relinkedAt = Infinity;
  private inOrder = true;
  private work = 0;
  private moves = 0;
  /** Where the shell may be after the latest command. */
  outcome: Outcome = eitherWay([START]);

  /** Where the next step may run. */
  get folders(): readonly Folder[] {
    return union(this.outcome.ok, this.outcome.failed);
  }

  set folders(folders: readonly Folder[]) {
    this.outcome = eitherWay(folders);
  }

  spend(amount: number): void {
    this.work += amount;
    if (this.work > WORK_MAX)
      throw new TooComplex('The command has too many words to judge, counting them again at each level of nesting.');
  }

  run(
    command: SimpleCommand & Pick<RunStep, 'written'>,
    { guessed, inFunction }: { guessed: boolean; inFunction: boolean },
  ): void {
    const { words } = command;
    const { folders } = this;
    this.spend(words.length * 32);
    if (inFunction && words[0]) this.calledInFunctions.add(words[0].text);
    this.add({ type: 'run', ...command, guessed, folders });
  }

  write(target: Word): void {
    if (target.text !== '/dev/null') this.add({ type: 'write', target, folders: this.folders, relinked: false });
  }

  read(source: Word): void {
    const { expansion, text } = source;
    const start = expansion?.into === 'words' ? '' : (expansion?.lead ?? text);
    const isSocket = ['/dev/tcp/', '/dev/udp/'].some(
      (dir) => start.startsWith(dir) || (expansion && dir.startsWith(start)),
    );
    if (isSocket) this.unreadable(text, 'The redirect may open a network connection.');
    if (text !== '/dev/null') this.add({ type: 'read', source, folders: this.folders });
  }

  assign(setting: Setting, command?: SimpleCommand): void {
    this.holdText.add(setting[0]);
    this.add({ type: 'assign', setting, harmless: isHarmlessToAssign(setting), command });
  }

  bind(name: string, toNumbers: boolean): void {
    if (!toNumbers) this.holdText.add(name);
    if (!isHarmlessToBind(name)) this.add({ type: 'assign', setting: [name, UNKNOWN_VALUE], harmless: false });
  }

  /** A substitution was taken for what this program prints, which holds unless a function takes its name. */
  printConstant(program: string): void {
    this.printConstants.add(program);
  }

  /** A variable is read as a number. The shell fills `_` and `REPLY` with text, whatever a loop put there. */
  count(name: string, isCounter: boolean): void {
    this.counters.add(name);
    if (!isCounter || name === '_' || name === 'REPLY') this.holdText.add(name);
  }

  define(name: string): void {
    this.functions.add(name);
    if (['cd', 'pushd', 'pwd', 'exit'].includes(name)) this.change('directory');
  }

  change(what: 'directory' | 'links'): void {
    if (what === 'links') this.relinkedAt = Math.min(this.relinkedAt, this.steps.length);
    else this.movedAt = Math.min(this.movedAt, this.steps.length);
  }

  /** The steps may not run in the written order, so a link that any of them makes could affect all the others. */
  loseOrder(): void {
    this.inOrder = false;
  }

  /** The shell itself changes its folder. */
  move(outcome: Outcome): void {
    this.outcome = outcome;
    if (++this.moves > MOVES_MAX) throw new TooComplex(`The command changes its folder more than ${MOVES_MAX} times.`);
  }

  /** A `cd` in a subshell ends with it. */
  inSubshell(read: () => void): void {
    const [before, moves] = [this.folders, this.moves];
    read();
    [this.folders, this.moves] = [before, moves];
  }

  /** For a loop or a function. A `cd` anywhere in its body affects all of it from the second round on. */
  repeating(readBody: () => void): void {
    const [start, before, moves] = [this.steps.length, this.folders, this.moves];
    readBody();
    if (this.moves > moves || this.movedAt !== Infinity) this.movedAt = Math.min(this.movedAt, start);
    this.folders = union(before, this.folders);
  }

  unreadable(text: string, why: string, doubt: Doubt = {}): void {
    this.add({ ...unreadable(text, why), ...doubt });
  }

  finish(): readonly Step[] {
    // With a file open for reading, `/dev/stdout` can be made to name that file.
    const readsFile = this.steps.some((step) => step.type === 'read');
    const steps = this.steps.flatMap((step, at): Step[] => {
      if (step.type === 'assign' || step.type === 'unreadable') return [step];
      // With no folder left the step follows an `exit`, which a trap or a function can undo.
      const isLost = at >= this.movedAt || step.folders.length === 0;
      const folders = isLost ? union(step.folders, [ANYWHERE]) : step.folders;
      if (step.type !== 'write') return [{ ...step, folders }];
      if (!readsFile && /^\/dev\/(?:stdout|stderr|fd\/[12])$/.test(step.target.text)) return [];
      return [{ ...step, folders, relinked: this.inOrder ? at >= this.relinkedAt : this.relinkedAt !== Infinity }];
    });
    for (const name of this.counters) {
      if (this.holdText.has(name))
        steps.push({
          ...unreadable(name, 'Arithmetic on this variable can run a command, as it may hold text.'),
          arithmetic: true,
        });
    }
    for (const name of this.functions) {
      if (this.calledInFunctions.has(name)) steps.push(unreadable(name, 'The function may call itself without end.'));
      if (this.printConstants.has(name))
        steps.push(unreadable(name, 'This function changes what a substitution prints.'));
    }
    return steps;
  }

  private add(step: Step): void {
    if (this.steps.push(step) > STEPS_MAX) throw new TooComplex(`The command has more than ${STEPS_MAX} parts.`);
  }
}
