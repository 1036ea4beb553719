import { constants } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type LastWords, lastWordsIn } from '#domain/run/plans/last-words';

/** `folder` holds the outputs of one run's tasks. */
export function outputFileIn(folder: string, taskId: string): string {
  return join(folder, `${taskId}.txt`);
}

/** Follows no link, since a task may have put one there. */
export function readOutput(file: string): Promise<string> {
  return readFile(file, { encoding: 'utf8', flag: constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK });
}

/** Leaves out a task that printed nothing, or whose output is gone. */
export async function readLastWords(folder: string, taskIds: readonly string[]): Promise<LastWords[]> {
  const all = [];
  for (const taskId of taskIds) {
    const lines = lastWordsIn(await readOutput(outputFileIn(folder, taskId)).catch(() => ''));
    if (lines.length > 0) all.push({ taskId, lines });
  }
  return all;
}
