import type { Terminal } from '@xterm/xterm';
import { isTerminalReport } from '#domain/run/model/input';

const MOUSE_REPORT = /^\x1b\[(?:<[\d;]+[Mm]|M)/;
const DEVICE_REPORT = /^\x1bP.*\x1b\\$/s;

/**
 * Passes on what a person types, and nothing that comes of merely watching: the emulator's replies to an agent's
 * queries, and the mouse unless the hand is held. Any of those would take the hand, and could type over a prompt.
 */
export function onTyping(terminal: Terminal, holdsHand: () => boolean, type: (keys: string) => void): void {
  terminal.onData((keys) => {
    if (isTerminalReport(keys) || DEVICE_REPORT.test(keys)) return;
    if (holdsHand() || !MOUSE_REPORT.test(keys)) type(keys);
  });
  // On a screen with no history, the wheel presses the arrow keys.
  terminal.attachCustomWheelEventHandler(() => holdsHand() || terminal.buffer.active.type === 'normal');
}
