import { statSync } from 'node:fs';
import { ignoringErrors } from '#platform/errors';
import type { Descriptor } from './thread-wait.js';

/** Names a terminal in any mount namespace, where its path may differ and another terminal may have its number. */
export interface Device {
  /** The file system that holds it. */
  readonly dev: number;
  readonly rdev: number;
}

/** /dev/tty, which stands for the controlling terminal of whoever opens it. */
const OWN_TERMINAL = 0x500;
const PTY_MAJORS = { first: 136, last: 143 };

/** Only what is under /dev is looked at, since a file on a network disk could take any time. */
export function deviceOf({ path, target }: Descriptor): Device | undefined {
  return target?.includes('/dev/') ? ignoringErrors(() => statSync(path)) : undefined;
}

/** `controls` says whether the terminal is the controlling one of the process that has the device open. */
export function isTerminal(device: Device | undefined, terminal: Device, controls: boolean): boolean {
  return device?.rdev === OWN_TERMINAL ? controls : device?.rdev === terminal.rdev && device.dev === terminal.dev;
}

/** The side of any pseudo-terminal that a program reads its keys from. */
export function isAnyTerminal(device: Device | undefined): boolean {
  const major = ((device?.rdev ?? 0) >> 8) & 0xfff;
  return device?.rdev === OWN_TERMINAL || (major >= PTY_MAJORS.first && major <= PTY_MAJORS.last);
}
