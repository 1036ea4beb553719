import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { packageFile } from '#platform/package-file';
import { ConfigError } from '../config-error.js';
import { callReader, type ReaderName, type READERS } from './readers.js';

const QUICK_CHARS_MAX = 16 * 1024;
/** What lets a short text stand for a large one: a YAML anchor, a counted repeat, or a range of code points. */
const MULTIPLIES = /(?:^|[\s[{,])&[^\s&]|\{\d|\\x\{/;

type Reply = { value: unknown; refused?: undefined } | { refused: Pick<ConfigError, 'message' | 'code'> };

let queue: Promise<unknown> = Promise.resolve();

export function isSlowToRead(text: string): boolean {
  return text.length > QUICK_CHARS_MAX || MULTIPLIES.test(text);
}

/** Reads a file without holding up the prompts of this process: a slow one gets a thread, after those before it. */
export async function readAside<Name extends ReaderName>(
  name: Name,
  ...args: Parameters<(typeof READERS)[Name]>
): Promise<ReturnType<(typeof READERS)[Name]>> {
  const value = isSlowToRead(args[0]?.text ?? '') ? await onAThread(name, args) : callReader(name, args);
  return value as ReturnType<(typeof READERS)[Name]>;
}

async function onAThread(name: ReaderName, args: readonly unknown[]): Promise<unknown> {
  const start = () => new Worker(packageFile('dist/bin/reader-worker.js'), { workerData: { name, args } });
  const reading = queue.then(() => once(start(), 'message') as Promise<[Reply]>);
  // Its caller is told of a failure.
  queue = reading.catch(() => undefined);
  const [reply] = await reading;
  if (reply.refused) throw new ConfigError(reply.refused.message, reply.refused.code);
  return reply.value;
}
