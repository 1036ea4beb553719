import { spawn } from 'node:child_process';
import { constants } from 'node:os';
import { createInterface } from 'node:readline';
import { Readable, Writable } from 'node:stream';
import { ndJsonStream, type Stream } from '@agentclientprotocol/sdk';
import type { ClientSetup } from '../messages.js';

/** How long the agent gets to leave after the end of its input, and again after SIGTERM. */
const GRACE_MS = 3000;

export interface AgentProgram {
  readonly stream: Stream;
  /** Its exit code, or 128 plus its signal as in a shell. Undefined if it had to be made to leave. */
  readonly exited: Promise<number | undefined>;
  end(): void;
}

/** Starts the agent over pipes. What it prints on stderr goes to `print`. */
export function startAgent(
  { argv: [program = '', ...args], env }: ClientSetup,
  print: (line: string) => void,
): AgentProgram {
  const child = spawn(program, args, { env: { ...process.env, ...env } });
  createInterface({ input: child.stderr }).on('line', print);
  child.stdin.on('error', () => undefined);
  const exited = new Promise<number | undefined>((resolve) => {
    child.on('exit', (code, signal) =>
      resolve(child.killed ? undefined : signal ? 128 + constants.signals[signal] : (code ?? 1)),
    );
    child.on('error', ({ message }) => {
      print(`! The agent could not be started (${message}). Check that its command works by itself.`);
      resolve(127);
    });
  });
  return {
    stream: ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout) as ReadableStream<Uint8Array>),
    exited,
    end() {
      // After the messages that are still on their way, such as a cancellation.
      setTimeout(() => child.stdin.end(), 50);
      setTimeout(() => child.kill('SIGTERM'), GRACE_MS);
      setTimeout(() => child.kill('SIGKILL'), 2 * GRACE_MS);
    },
  };
}
