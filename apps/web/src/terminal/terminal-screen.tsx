import type { ReactNode } from 'react';
import type { LiveTerminal } from './use-terminal.js';

/** The emulated screen, under a bar that holds `children`. */
export function TerminalScreen({ terminal, children }: { terminal: LiveTerminal; children: ReactNode }) {
  const { mount } = terminal.attachment;
  return (
    <div className={`screen ${terminal.connection || terminal.exit ? '' : 'stale'}`}>
      <div className="screen-head">{children}</div>
      <div className="emulator">
        <div ref={mount} />
      </div>
    </div>
  );
}
