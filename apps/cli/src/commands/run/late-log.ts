import { Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import type { LaunchBody } from '#contracts/api/http';
import type { CleanLog } from './clean-log.js';

/** A `CleanLog` that is loaded with its first bytes. Loading it is slow, and most headless jobs never write to it. */
export class LateLog extends Writable {
  private log: Promise<CleanLog> | undefined;

  constructor(
    private readonly output: NodeJS.WriteStream,
    private readonly body: LaunchBody,
  ) {
    super();
  }

  async close(): Promise<void> {
    await finished(this.end());
    await (await this.log)?.close();
  }

  override _write(bytes: Buffer, _encoding: string, done: (error?: Error | null) => void): void {
    this.log ??= import('./clean-log.js').then(({ CleanLog }) => new CleanLog(this.output, this.body));
    this.log.then((log) => log.write(bytes, done), done);
  }
}
