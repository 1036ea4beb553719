import { type SubmitEvent, useRef } from 'react';
import { useCommand } from '../server/use-command.js';
import type { LiveTerminal } from './use-terminal.js';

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

/** The keys that a phone lacks, and a field for a whole line. */
export function KeyBar({ terminal: { attachment, holdsHand, typing, prompts } }: { terminal: LiveTerminal }) {
  const [{ agent }, disabled] = [attachment, !typing];
  const credential = prompts.find(({ kind }) => kind === 'credential');
  // Uncontrolled, because React copies a controlled field's text, here perhaps a secret, into an HTML attribute.
  const field = useRef<HTMLInputElement>(null);
  const { locked, send } = useCommand();
  const press = (key: (typeof KEYS)[number]) => {
    const prefix = attachment.screen?.terminal.modes.applicationCursorKeysMode ? '\x1bO' : '\x1b[';
    attachment.type('arrow' in key ? prefix + key.arrow : key.keys);
  };
  // The server keeps a line from answering a dialog. A held terminal takes no lines, so its holder sends keys.
  const submit = async (event: SubmitEvent<HTMLFormElement>) => {
    event.preventDefault();
    const [form, line] = [event.currentTarget, field.current?.value ?? ''];
    if (credential) form.reset();
    if (holdsHand) attachment.type(`${line}\r`);
    const requestId = crypto.getRandomValues(new Uint32Array(3)).join('-');
    const input = { run: agent.runId, agent: agent.agentId, body: { text: line, requestId } };
    if (holdsHand || (await send('Your line', '/api/runs/{run}/agents/{agent}/lines', input))) form.reset();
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
          // A new field, so that what was typed for a credential goes with its prompt, and is never unmasked.
          key={credential?.id}
          ref={field}
          type={credential ? 'password' : 'text'}
          aria-label="Line"
          placeholder={credential && !holdsHand ? "Type the credential in the prompt's card" : 'Send a line'}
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
