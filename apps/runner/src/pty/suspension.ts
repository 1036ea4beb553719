import type { Cancel, Clock } from '#domain/clock';
import { plainKeys } from '#domain/run/model/plain-keys';
import { threadsBelow } from './foreground.js';
import { type ProcessStatus, statusOf } from './proc.js';
import { sendSignal } from './process-tree.js';
import type { Pty } from './pty.js';

const CTRL_Z = '\x1a';
/** Also the time that a program's handler gets to tidy its screen. */
const LOOK_EVERY_MS = 60;
const LOOK_FOR_MS = 3000;

/**
 * Makes Ctrl-Z stop a program. The kernel discards SIGTSTP for a process group that has no parent in its session, as
 * that of a terminal's first program never has, so this sends SIGSTOP where the program would have stopped.
 */
export class Suspension {
  private isSuspended = false;
  private cancelLook: Cancel | undefined;

  constructor(
    private readonly pty: Pick<Pty, 'pid' | 'ownMode' | 'hasEnded' | 'drain'>,
    private readonly modes: { readonly handBacks: number },
    private readonly clock: Clock,
    private readonly suspended: () => void,
  ) {}

  /** Call before the keys are written. */
  pressed(keys: string): void {
    const plain = plainKeys(keys);
    if (/^\P{Cc}*$/u.test(plain)) return this.cancelLook?.();
    const mode = this.pty.ownMode;
    const isSignal = mode?.suspend !== undefined && keys.includes(mode.suspend);
    if (!mode || !(isSignal || (!mode.canonical && plain.endsWith(CTRL_Z)))) return;
    const { handBacks } = this.modes;
    // A program that reads the key itself may use it to undo. If it means to stop, it first gives the terminal back.
    this.lookFor((group) =>
      isSignal
        ? !group.some(({ ignoresSuspend }) => ignoresSuspend)
        : this.modes.handBacks > handBacks ||
          (this.pty.ownMode?.canonical === true && group.some(({ awaitsContinue }) => awaitsContinue)),
    );
  }

  /** With `evenUnseen`, also continues a program that has stopped with no key. */
  wake(evenUnseen = false): void {
    if (!this.isSuspended && !(evenUnseen && statusOf(this.pty.pid)?.stopped)) return;
    this.isSuspended = false;
    if (!this.pty.hasEnded) sendSignal(-this.pty.pid, 'SIGCONT');
  }

  private lookFor(meansToStop: (group: ProcessStatus[]) => boolean, until = this.clock.now() + LOOK_FOR_MS): void {
    this.cancelLook?.();
    this.cancelLook = this.clock.after(LOOK_EVERY_MS, () => {
      const { pty } = this;
      if (!pty.ownMode) return;
      const below = new Set(Array.from(threadsBelow(pty.pid, pty.pid), ({ status }) => status));
      const group = [...below].filter((status) => status.group === pty.pid);
      if (group.length === 0 || group.some(({ controlsJobs }) => controlsJobs)) return;
      if (group.some(({ stopped }) => stopped) || meansToStop(group)) return this.suspend();
      if (this.clock.now() < until) this.lookFor(meansToStop, until);
    });
  }

  private suspend(): void {
    sendSignal(-this.pty.pid, 'SIGSTOP');
    this.isSuspended = true;
    this.pty.drain();
    this.suspended();
  }
}
