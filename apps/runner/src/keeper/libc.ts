import { createRequire } from 'node:module';
import type Koffi from 'koffi';

// The numbers and layouts that go with these calls are those of 64-bit Linux.
const koffi = createRequire(import.meta.url)('koffi') as typeof Koffi;
let libc: ReturnType<typeof koffi.load> | undefined;

type Call = (...args: unknown[]) => number;

/** Declared on first use, so that a file also loads where there is no such library. */
export function declare(signature: string): Call {
  let call: Call | undefined;
  return (...args) => (call ??= (libc ??= koffi.load('libc.so.6')).func(signature) as Call)(...args);
}

export const errno = (): number => koffi.errno();
export const addressOf = (buffer: Buffer): bigint => koffi.address(buffer);
export const memoryAt = (address: unknown, bytes: number): ArrayBuffer => koffi.view(address, bytes);

export function checked(result: number, what: string): number {
  if (result < 0) throw new Error(`${what} failed with errno ${errno()}.`);
  return result;
}

const fcntl = declare('int fcntl(int, int, ...)');
const F_DUPFD_CLOEXEC = 1030;

export const duplicate = (fd: number): number => checked(fcntl(fd, F_DUPFD_CLOEXEC, 'int', 0), 'Copying a descriptor');
