// The program that runs in the terminal in the place of an ACP agent. Its one argument is the file with its setup.
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { client } from '@agentclientprotocol/sdk';
import { describeError } from '#platform/errors';
import type { ClientSetup } from '../messages.js';
import { startAgent } from './agent-program.js';
import { Conversation } from './conversation.js';
import { RunnerLink } from './runner-link.js';
import { HOW_TO_START, openSession } from './session.js';
import { Terminal } from './terminal.js';

/** How long the last messages may take once the agent has exited. A process that it left may keep its pipes open. */
const LAST_WORDS_MS = 1000;
const INTERRUPTED = 130;

const setup = JSON.parse(readFileSync(process.argv[2] ?? '', 'utf8')) as ClientSetup;
/** Why the client ends the agent, as the exit code to give if the agent has no failure of its own to report. */
let endedWith: number | undefined;
let isOpen = false;

const terminal = new Terminal({
  message: (text) => conversation.send(text),
  interrupt() {
    if (!isOpen) end(INTERRUPTED);
    else if (!conversation.cancel()) terminal.print('No turn is under way. Ctrl-D ends the agent.');
  },
  end: () => end(0),
});
const warn = (warning: string) => terminal.print(`! ${warning}`);
const runner = new RunnerLink(setup.url, () =>
  warn('Belay could not be told what the agent did, so its record has a gap.'),
);
const conversation = new Conversation(terminal, runner);
const program = startAgent(setup, (line) => terminal.print(line));
const connection = client({ name: 'belay' })
  .onNotification('session/update', ({ params }) => conversation.updated(params))
  .onRequest('session/request_permission', ({ params, signal }) => conversation.requested(params, signal))
  .connect(program.stream);

function end(exitCode: number): void {
  if (endedWith !== undefined) return;
  endedWith = exitCode;
  conversation.end();
  program.end();
}

async function start(): Promise<void> {
  const late = sleep(setup.startWithinMs).then(() => {
    throw new Error(`The agent opened no session within ${setup.startWithinMs / 1000} s. ${HOW_TO_START}`);
  });
  const session = await Promise.race([openSession(connection.agent, setup, warn), late]);
  if (endedWith !== undefined) return;
  isOpen = true;
  conversation.begin(connection.agent, session);
}

if (setup.firstMessage !== null) {
  terminal.print(`> ${setup.firstMessage}`);
  conversation.send(setup.firstMessage);
}
const started = start().catch((error: unknown) => {
  if (endedWith === undefined) warn(describeError(error));
  end(1);
});
// An agent that has closed its output is of no more use.
connection.signal.addEventListener('abort', () => {
  conversation.end();
  void started.then(() => end(1));
});

const exitCode = await program.exited;
const [wasOpen, wasAsked] = [isOpen as boolean, endedWith === 0];
await Promise.race([connection.closed, sleep(LAST_WORDS_MS)]);
connection.close();
await started;
await runner.drained();
if (wasOpen && !wasAsked) warn(`The agent has exited${exitCode ? ` with code ${exitCode}` : ''}.`);
terminal.close();
process.exit(exitCode === undefined || (exitCode === 0 && !wasOpen) ? endedWith : exitCode);
