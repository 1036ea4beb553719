import { isHarmlessToAssign, isHarmlessToBind } from './variables.js';
import type { Word } from './word.js';

export const STEPS_MAX = 2_000;
/** Wrappers and nested scripts are read once for each level, so their total is bounded too. */
const WORK_MAX = 500_000;

export type UnreadableReason = 'command_unreadable' | 'command_too_large' | 'unsafe_assignment';

export type Step =
  | { readonly type: 'run'; readonly words: readonly Word[]; readonly guessed: boolean }
  /** `located` is false where an earlier step may have changed what the path leads to. */
  | { readonly type: 'write'; readonly target: Word; readonly located: boolean }
  | { readonly type: 'read'; readonly source: Word }
  | { readonly type: 'unreadable'; readonly text: string; readonly reason: UnreadableReason; readonly why: string };

export function unreadable(text: string, why: string, reason: UnreadableReason = 'command_unreadable'): Step {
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
  /** The first step that may run in another directory, and the first that may meet a new symbolic link. */
  private movedAt = Infinity;
  private relinkedAt = Infinity;
  private inOrder = true;
  private work = 0;

  spend(amount: number): void {
    this.work += amount;
    if (this.work > WORK_MAX)
      throw new TooComplex('The command has too many words to judge, counting them again at each level of nesting.');
  }

  run(words: readonly Word[], { guessed, inFunction }: { guessed: boolean; inFunction: boolean }): void {
    this.spend(words.length * 32);
    if (inFunction && words[0]) this.calledInFunctions.add(words[0].text);
    this.add({ type: 'run', words, guessed });
  }

  /** A relative path in a function is not located, since the function may be called from any directory. */
  write(target: Word, inFunction: boolean): void {
    if (target.text !== '/dev/null') this.add({ type: 'write', target, located: !inFunction || isAnchored(target) });
  }

  read(source: Word): void {
    const { expansion, text } = source;
    const start = expansion?.into === 'words' ? '' : (expansion?.lead ?? text);
    const isSocket = ['/dev/tcp/', '/dev/udp/'].some(
      (dir) => start.startsWith(dir) || (expansion && dir.startsWith(start)),
    );
    if (isSocket) this.unreadable(text, 'The redirect may open a network connection.');
    if (text !== '/dev/null') this.add({ type: 'read', source });
  }

  assign(name: string): void {
    this.holdText.add(name);
    if (!isHarmlessToAssign(name)) this.unsafeAssignment(name);
  }

  bind(name: string, toNumbers: boolean): void {
    if (!toNumbers) this.holdText.add(name);
    if (!isHarmlessToBind(name)) this.unsafeAssignment(name);
  }

  /** A variable is read as a number. The shell fills `_` and `REPLY` with text, whatever a loop put there. */
  count(name: string, isCounter: boolean): void {
    this.counters.add(name);
    if (!isCounter || name === '_' || name === 'REPLY') this.holdText.add(name);
  }

  define(name: string): void {
    this.functions.add(name);
  }

  change(what: 'directory' | 'links'): void {
    if (what === 'links') this.relinkedAt = Math.min(this.relinkedAt, this.steps.length);
    else this.movedAt = Math.min(this.movedAt, this.steps.length);
  }

  /** The steps may not run in the written order, so a link that any of them makes could affect all the others. */
  loseOrder(): void {
    this.inOrder = false;
  }

  /** A `cd` anywhere in a loop affects its whole body, from the second round on. */
  loop(readBody: () => void): void {
    const start = this.steps.length;
    readBody();
    if (this.movedAt !== Infinity) this.movedAt = Math.min(this.movedAt, start);
  }

  unreadable(text: string, why: string): void {
    this.add(unreadable(text, why));
  }

  finish(): readonly Step[] {
    // With a file open for reading, `/dev/stdout` can be made to name that file.
    const readsFile = this.steps.some((step) => step.type === 'read');
    const steps = this.steps.flatMap((step, at): Step[] => {
      if (step.type !== 'write') return [step];
      if (!readsFile && /^\/dev\/(?:stdout|stderr|fd\/[12])$/.test(step.target.text)) return [];
      const relinked = this.inOrder ? at >= this.relinkedAt : this.relinkedAt !== Infinity;
      const moved = relinked || (at >= this.movedAt && !isAnchored(step.target));
      return [moved ? { ...step, located: false } : step];
    });
    for (const name of this.counters) {
      if (this.holdText.has(name))
        steps.push(unreadable(name, 'Arithmetic on this variable can run a command, as it may hold text.'));
    }
    for (const name of this.functions) {
      if (this.calledInFunctions.has(name)) steps.push(unreadable(name, 'The function may call itself without end.'));
    }
    return steps;
  }

  private unsafeAssignment(name: string): void {
    this.add(unreadable(`${name}=`, 'Setting this variable can change what runs.', 'unsafe_assignment'));
  }

  private add(step: Step): void {
    if (this.steps.push(step) > STEPS_MAX) throw new TooComplex(`The command has more than ${STEPS_MAX} parts.`);
  }
}

const isAnchored = (path: Word): boolean => path.fromHome === true || path.text.startsWith('/');
