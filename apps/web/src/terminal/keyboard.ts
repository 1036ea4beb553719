import type { Terminal } from '@xterm/xterm';
import { isTerminalReport } from '#domain/run/model/input';

const MOUSE_REPORT = /^\x1b\[(?:<[\d;]+[Mm]|M)/;
const DEVICE_REPORT = /^\x1bP.*\x1b\\$/s;

/**
 * Forwards what a person types. It drops the emulator's own replies to an agent's queries, and mouse reports unless the
 * hand is held: the server would count those as typing, so merely watching could take over the terminal or a prompt.
 */
export function onTyping(terminal: Terminal, holdsHand: () => boolean, type: (keys: string) => void): void {
  terminal.onData((keys) => {
    if (isTerminalReport(keys) || DEVICE_REPORT.test(keys)) return;
    if (holdsHand() || !MOUSE_REPORT.test(keys)) type(keys);
  });
  // On the alternate screen, xterm turns the wheel into arrow keys, which a watcher must not send.
  terminal.attachCustomWheelEventHandler(() => holdsHand() || terminal.buffer.active.type === 'normal');
}
