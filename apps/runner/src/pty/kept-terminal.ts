import { closeSync, constants, openSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Exit } from '#domain/launch';
import type { Notes } from '#platform/notes';
import type { Keeper } from '../keeper/keeper.js';
import type { KeptOutput } from '../keeper/kept-output.js';
import { checked, declare } from '../keeper/libc.js';
import { type Forked, programOf, type PtyOptions, setSize, toExit } from './fork.js';

const unlockpt = declare('int unlockpt(int)');
const ptsname = declare('int ptsname_r(int, void *, size_t)');
const tcgetattr = declare('int tcgetattr(int, void *)');
const tcsetattr = declare('int tcsetattr(int, int, void *)');

/** BRKINT, ICRNL, IXON, IXANY, IMAXBEL and IUTF8, as a terminal has that is forked without a keeper. */
const INPUT_FLAGS = 0x2 | 0x100 | 0x400 | 0x800 | 0x2000 | 0x4000;
const NAME = 'terminal';

/** What lets one process outlive its runner. */
export interface Kept {
  readonly keeper: Keeper;
  /** These are cleared when the process has ended. */
  readonly notes: Notes;
  /** Undefined if there was no room for it. The next runner then ends the process. */
  readonly output: KeptOutput | undefined;
  /** An earlier runner started the process. */
  readonly isResumed: boolean;
}

/** The process that the keeper has started for these notes, if it has. */
export const childOf = ({ keeper, notes }: Pick<Kept, 'keeper' | 'notes'>) => keeper.child(notes.fullName(NAME));

/** Has the keeper start the program on a new terminal, or finds the one that it started for an earlier runner. */
export function keptTerminal(options: PtyOptions, kept: Kept): Forked {
  const { keeper, notes } = kept;
  if (kept.isResumed) {
    const [[master] = [], child] = [notes.take(NAME), childOf(kept)];
    if (master === undefined || !child) throw new Error('The keeper no longer has its terminal.');
    return { pid: child.pid, master, slavePath: slavePathOf(master) };
  }
  const program = programOf(options);
  const master = openSync('/dev/ptmx', constants.O_RDWR | constants.O_NOCTTY | constants.O_NONBLOCK);
  try {
    checked(unlockpt(master), 'Opening a terminal');
    const termios = Buffer.alloc(128);
    tcgetattr(master, termios);
    termios.writeUInt32LE(INPUT_FLAGS, 0);
    tcsetattr(master, 0, termios);
    setSize(master, options.size);
    const slavePath = slavePathOf(master);
    notes.hold(NAME, [master]);
    notes.flush();
    const pid = keeper.spawn(notes.fullName(NAME), { ...program, cwd: resolve(options.cwd), terminal: slavePath });
    return { pid, master, slavePath };
  } catch (error) {
    closeSync(master);
    throw error;
  }
}

/** The exit is undefined if the keeper was lost, after which nobody can learn it. */
export function watchExit({ keeper, notes }: Kept, onExit: (exit: Exit | undefined) => void): void {
  keeper.watch(notes.fullName(NAME), (status) =>
    onExit(status === undefined ? undefined : toExit((status >> 8) & 0xff, status & 0x7f)),
  );
}

function slavePathOf(master: number): string {
  const path = Buffer.alloc(64);
  ptsname(master, path, path.length);
  return path.toString('latin1', 0, path.indexOf(0));
}
