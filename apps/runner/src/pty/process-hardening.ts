import { refuseInspection } from './libc.js';

/** Agents share the runner's user. This closes the ways in which such a process could read its memory and its NATS password. */
export function hardenProcess(): void {
  refuseInspection();
  // Without a listener, Node answers this signal by opening a debugger to all of the machine.
  process.on('SIGUSR1', () => undefined);
}
