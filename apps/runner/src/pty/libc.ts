import { constants } from 'node:os';
import koffi from 'koffi';

const darwin = process.platform === 'darwin';
const libc = koffi.load(darwin ? 'libSystem.B.dylib' : 'libc.so.6');

const fcntl = libc.func('int fcntl(int, int, ...)') as (fd: number, command: number, as: 'int', arg: number) => number;
const tcgetattr = libc.func('int tcgetattr(int, void *)') as (fd: number, termios: Buffer) => number;
const tcgetpgrp = libc.func('int tcgetpgrp(int)') as (fd: number) => number;
const read = libc.func('long read(int, void *, size_t)') as (fd: number, into: Buffer, count: number) => number;
const poll = libc.func('int poll(void *, unsigned long, int)') as (fds: Buffer, count: number, ms: number) => number;
const tcflush = libc.func('int tcflush(int, int)') as (fd: number, queue: number) => number;
const mkfifo = libc.func('int mkfifo(const char *, unsigned int)') as (path: string, mode: number) => number;

const F_SETFD = 2;
const FD_CLOEXEC = 1;
const TCIFLUSH = darwin ? 1 : 0;
const POLLIN = 0x1;
const POLLOUT = 0x4;
const ECHO = 0x8;
const INLCR = 0x40;
const IGNCR = 0x80;
const ICRNL = 0x100;
const NEWLINE = 0x0a;
const RETURN = 0x0d;

/** Byte offsets into `struct termios`, and the flags that differ between systems. */
const TERMIOS = darwin
  ? {
      lflag: 24,
      icanon: 0x100,
      isig: 0x80,
      eof: 32,
      kill: 37,
      interrupt: 40,
      suspend: 42,
      literalNext: 46,
      lineBytesMax: 1023,
    }
  : {
      lflag: 12,
      icanon: 0x2,
      isig: 0x1,
      eof: 21,
      kill: 20,
      interrupt: 17,
      suspend: 27,
      literalNext: 32,
      lineBytesMax: 4095,
    };

/** In canonical mode the kernel silently drops what a line holds beyond this. */
export const LINE_BYTES_MAX = TERMIOS.lineBytesMax;

export interface TerminalMode {
  readonly echo: boolean;
  readonly canonical: boolean;
  /** The keys after which a canonical line starts afresh. */
  readonly lineEnds: readonly number[];
  /** The key that makes the next one an ordinary character. */
  readonly literalNext: number;
  /** The key that hands an unfinished line to its reader, unless it is switched off. */
  readonly endOfFile: string | undefined;
  /** The key that sends SIGTSTP, unless keys send no signals. */
  readonly suspend: string | undefined;
}

const termios = Buffer.alloc(128);
const isSwitchedOn = (key: number) => key !== 0 && key !== 0xff;

export function terminalMode(fd: number): TerminalMode | undefined {
  if (tcgetattr(fd, termios) !== 0) return undefined;
  const input = termios.readUInt32LE(0);
  const local = termios.readUInt32LE(TERMIOS.lflag);
  const endOfFile = termios.readUInt8(TERMIOS.eof);
  const lineEnds = [endOfFile, termios.readUInt8(TERMIOS.kill)];
  if (local & TERMIOS.isig) lineEnds.push(termios.readUInt8(TERMIOS.interrupt));
  if (!(input & INLCR)) lineEnds.push(NEWLINE);
  if (input & ICRNL && !(input & IGNCR)) lineEnds.push(RETURN);
  const suspend = local & TERMIOS.isig ? termios.readUInt8(TERMIOS.suspend) : 0;
  return {
    suspend: isSwitchedOn(suspend) ? String.fromCharCode(suspend) : undefined,
    echo: (local & ECHO) !== 0,
    canonical: (local & TERMIOS.icanon) !== 0,
    lineEnds: lineEnds.filter(isSwitchedOn),
    endOfFile: isSwitchedOn(endOfFile) ? String.fromCharCode(endOfFile) : undefined,
    literalNext: termios.readUInt8(TERMIOS.literalNext),
  };
}

/** Whether a read would return at once. Unlike a count of the queue, this includes a write that is still on its way. */
export function isReadable(fd: number): boolean {
  const watched = Buffer.alloc(8);
  watched.writeInt32LE(fd, 0);
  watched.writeInt16LE(POLLIN, 4);
  return poll(watched, 1, 0) > 0 && (watched.readInt16LE(6) & POLLIN) !== 0;
}

/** Whether a write would return at once, if only with an error. */
export function isWritable(fd: number): boolean {
  return poll(Buffer.from(Int32Array.of(fd, POLLOUT).buffer), 1, 0) > 0;
}

export function discardInput(slave: number): void {
  tcflush(slave, TCIFLUSH);
}

export function foregroundGroup(fd: number): number | undefined {
  const group = tcgetpgrp(fd);
  return group > 0 ? group : undefined;
}

/** Reads what a non-blocking descriptor has, and returns the count. Node's read builds an error when it is 0. */
export function readAvailable(fd: number, into: Buffer): number {
  return Math.max(0, read(fd, into, into.length));
}

/** Only this user may open it. Returns its path. */
export function makeNamedPipe(path: string): string {
  if (mkfifo(path, 0o600) === 0) return path;
  throw new Error(
    `The named pipe ${path} cannot be made (errno ${koffi.errno()}). Keep the data folder on a local disk with room.`,
  );
}

export function closeOnExec(fd: number): void {
  fcntl(fd, F_SETFD, 'int', FD_CLOEXEC);
}

/**
 * Whether another process is blocked reading this terminal. Linux then refuses a non-blocking read with EAGAIN, even
 * one of no bytes, which Node would not make.
 */
export function isBeingRead(slave: number): boolean {
  return read(slave, termios, 0) < 0 && koffi.errno() === constants.errno.EAGAIN;
}
