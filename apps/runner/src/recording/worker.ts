// The recording thread, which writes all of a runner's recordings.
import { parentPort } from 'node:worker_threads';
import { CastWriter } from './cast-writer.js';
import type { Addressed, Batch, Progress } from './messages.js';

const writers = new Map<number, CastWriter>();

parentPort?.on('message', ([id, batch]: Addressed<Batch>) => {
  const tell = (progress: Progress) => {
    if ('finished' in progress || 'failed' in progress) writers.delete(id);
    parentPort?.postMessage([id, progress] satisfies Addressed<Progress>);
  };
  if (batch.plan) writers.set(id, new CastWriter(batch.plan, tell));
  void writers.get(id)?.take(batch);
});
