// A thread that reads one file, and ends.
import { parentPort, workerData } from 'node:worker_threads';
import { ConfigError } from '../config-error.js';
import { callReader, type ReaderName } from './readers.js';

const { name, args } = workerData as { name: ReaderName; args: unknown[] };
try {
  parentPort?.postMessage({ value: callReader(name, args) });
} catch (error) {
  if (!(error instanceof ConfigError)) throw error;
  parentPort?.postMessage({ refused: { message: error.message, code: error.code } });
}
