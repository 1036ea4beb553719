// The program of the thread that `ThreadedIndex` starts.
import { parentPort, workerData } from 'node:worker_threads';
import { Refusal } from '#domain/refusals';
import { isJournalUrl, openJournalReader } from '#journal/open';
import { describeError } from '#platform/errors';
import { directLogs, serviceLog } from '#platform/log';
import { RunIndex } from './run-index.js';
import type { IndexPlace, ThreadMessage, ThreadRequest } from './threaded-index.js';

const WAIT_MS = 4000;

const { journal, file } = workerData as IndexPlace;
const post = (message: ThreadMessage) => parentPort?.postMessage(message);
directLogs('info', (level, _service, message, fields) => post({ level, message, fields }));
const options = { file, isRemote: isJournalUrl(journal), waitMs: WAIT_MS };
const index = new RunIndex(await openJournalReader(journal), options, serviceLog('projector'));

parentPort?.on('message', (request: ThreadRequest) => {
  // Ended from outside, the thread could be in the middle of a call to SQLite, which aborts the process.
  if (request === 'stop') process.exit();
  const { id, method, query } = request;
  index[method](query as never).then(
    (answer) => post({ id, answer }),
    (error: unknown) => post({ id, error: Refusal.from(error)?.toJSON() ?? { message: describeError(error) } }),
  );
});
