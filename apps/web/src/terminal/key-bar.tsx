import { type SubmitEvent, useState } from 'react';
import { useCommand } from '../server/use-command.js';
import type { AgentAddress } from '../ui/routes.js';
import type { Attachment } from './attachment.js';

const KEYS = [
  { label: 'Esc', keys: '\x1b' },
  { label: 'Tab', keys: '\t' },
  { label: '←', name: 'Left', arrow: 'D' },
  { label: '↓', name: 'Down', arrow: 'B' },
  { label: '↑', name: 'Up', arrow: 'A' },
  { label: '→', name: 'Right', arrow: 'C' },
  { label: 'Ctrl-C', keys: '\x03' },
  { label: 'Enter', keys: '\r' },
] as const;

interface KeyBarProps {
  agent: AgentAddress;
  attachment: Attachment;
  holdsHand: boolean;
  disabled: boolean;
}

/** The keys that a phone lacks, and a field for a whole line. */
export function KeyBar({ agent, attachment, holdsHand, disabled }: KeyBarProps) {
  const [line, setLine] = useState('');
  const { locked, send } = useCommand();
  const press = (key: (typeof KEYS)[number]) => {
    const prefix = attachment.screen?.terminal.modes.applicationCursorKeysMode ? '\x1bO' : '\x1b[';
    attachment.type('arrow' in key ? prefix + key.arrow : key.keys);
  };
  // The server keeps a line from answering a dialog. A held terminal takes no lines, so its holder sends keys.
  const submit = async (event: SubmitEvent) => {
    event.preventDefault();
    if (holdsHand) attachment.type(`${line}\r`);
    const requestId = crypto.getRandomValues(new Uint32Array(3)).join('-');
    const input = { run: agent.runId, agent: agent.agentId, body: { text: line, requestId } };
    if (holdsHand || (await send('Your line', '/api/runs/{run}/agents/{agent}/lines', input))) setLine('');
  };
  return (
    <div className="key-bar">
      <div className="keys" role="group" aria-label="Keys">
        {KEYS.map((key) => (
          <button
            key={key.label}
            aria-label={'name' in key ? key.name : undefined}
            disabled={disabled}
            onClick={() => press(key)}
          >
            {key.label}
          </button>
        ))}
      </div>
      <form className="inline-form" onSubmit={(event) => void submit(event)}>
        <input
          aria-label="Line"
          placeholder="Send a line"
          value={line}
          onChange={({ target }) => setLine(target.value)}
          autoComplete="off"
          autoCapitalize="off"
          autoCorrect="off"
          spellCheck={false}
          required
        />
        <button disabled={disabled || locked}>Send line</button>
      </form>
    </div>
  );
}
