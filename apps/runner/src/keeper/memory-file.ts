import { readSync, writeSync } from 'node:fs';
import { checked, declare, errno, memoryAt } from './libc.js';

const memfdCreate = declare('int memfd_create(const char *, unsigned int)');
const fallocate = declare('int fallocate(int, int, int64_t, int64_t)');
const mmap = declare('void *mmap(void *, size_t, int, int, int, int64_t)');
const munmap = declare('int munmap(void *, size_t)');

const MFD_CLOEXEC = 1;
const PUNCH_HOLE = 0x3;
const [READ_WRITE, MAP_SHARED] = [0x3, 0x1];
const MAP_FAILED = 2n ** 64n - 1n;
export const PAGE_BYTES = 4096;

/** Touching memory that is no longer mapped would crash the process, so it stays for as long as it can be reached. */
const mappings = new FinalizationRegistry<[bigint, number]>(([address, bytes]) => munmap(address, bytes));

/** A file that is in no folder and on no disk. It lasts while some process has it open. */
export const newMemoryFile = (): number => checked(memfdCreate('belay', MFD_CLOEXEC), 'Making a file in memory');

export function writeAt(fd: number, bytes: Uint8Array, position: number): void {
  for (let done = 0; done < bytes.length;) done += writeSync(fd, bytes, done, bytes.length - done, position + done);
}

export function readBetween(fd: number, from: number, to: number): Buffer {
  const bytes = Buffer.alloc(to - from);
  readSync(fd, bytes, 0, bytes.length, from);
  return bytes;
}

/** Gives back the memory of this part, which then reads as zeros. */
export function free(fd: number, from: number, to: number): void {
  if (to > from) fallocate(fd, PUNCH_HOLE, from, to - from);
}

/** The start of the file, in which each change is kept at once, with no system call. */
export function mapped(fd: number, bytes: number): ArrayBuffer {
  const address = BigInt(mmap(null, bytes, READ_WRITE, MAP_SHARED, fd, 0));
  if (address === MAP_FAILED) throw new Error(`Mapping a file failed with errno ${errno()}.`);
  const memory = memoryAt(address, bytes);
  mappings.register(memory, [address, bytes]);
  return memory;
}
