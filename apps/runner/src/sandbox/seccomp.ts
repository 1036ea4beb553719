/** The kernel's code for each architecture, and its numbers for the calls that the filter looks at. */
const ARCHITECTURES: Partial<Record<string, { audit: number; ioctl: number; socket: number; keyrings: number[] }>> = {
  x64: { audit: 0xc000003e, ioctl: 16, socket: 41, keyrings: [248, 249, 250] },
  arm64: { audit: 0xc00000b7, ioctl: 29, socket: 198, keyrings: [217, 218, 219] },
};
/** It makes calls that no filter sees. */
const IO_URING = [425, 426, 427];
/** With these a command could type into its own agent's dialog. */
const [TIOCSTI, TIOCLINUX] = [0x5412, 0x541c];
/** It reaches a virtual machine's host, whatever the network namespace. */
const AF_VSOCK = 40;
/** The calls of the x32 interface have numbers of their own, from here on. */
const X32 = 0x40000000;

/** Offsets into `struct seccomp_data`. The kernel reads only the low half of these arguments. */
const [CALL, ARCHITECTURE, FIRST_ARGUMENT, SECOND_ARGUMENT] = [0, 4, 16, 24];
const [LOAD, IF_EQUAL, IF_AT_LEAST, RETURN] = [0x20, 0x15, 0x35, 0x06];
const [ALLOW, EPERM, ENOSYS] = [0x7fff0000, 0x50001, 0x50026];

/** The last two say how many instructions to skip if a comparison holds, and if it does not. */
type Instruction = readonly [code: number, value: number, ifSo?: number, ifNot?: number];

const returnIf = (value: number, result: number, test = IF_EQUAL): Instruction[] => [
  [test, value, 0, 1],
  [RETURN, result],
];

function refusing(call: number, argument: number, values: readonly number[]): Instruction[] {
  const check: Instruction[] = [[LOAD, argument], ...values.flatMap((each) => returnIf(each, EPERM)), [RETURN, ALLOW]];
  return [[IF_EQUAL, call, 0, check.length], ...check];
}

/** A classic BPF program for bubblewrap's `--seccomp`. Undefined on an architecture whose calls are not known. */
export function seccompFilter(): Buffer | undefined {
  const calls = ARCHITECTURES[process.arch];
  if (!calls) return undefined;
  const program: Instruction[] = [
    [LOAD, ARCHITECTURE],
    [IF_EQUAL, calls.audit, 1, 0],
    [RETURN, ENOSYS],
    [LOAD, CALL],
    ...returnIf(X32, ENOSYS, IF_AT_LEAST),
    ...[...calls.keyrings, ...IO_URING].flatMap((call) => returnIf(call, ENOSYS)),
    ...refusing(calls.ioctl, SECOND_ARGUMENT, [TIOCSTI, TIOCLINUX]),
    ...refusing(calls.socket, FIRST_ARGUMENT, [AF_VSOCK]),
    [RETURN, ALLOW],
  ];
  const bytes = Buffer.alloc(program.length * 8);
  for (const [index, [code, value, ifSo = 0, ifNot = 0]] of program.entries()) {
    bytes.writeUInt16LE(code, index * 8);
    bytes.writeUInt8(ifSo, index * 8 + 2);
    bytes.writeUInt8(ifNot, index * 8 + 3);
    bytes.writeUInt32LE(value, index * 8 + 4);
  }
  return bytes;
}
