import { once } from 'node:events';
import { request, type IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';
import type { Report, Ruling } from '../messages.js';

const REPORT_WITHIN_MS = 30_000;

/** Posts the client's reports to the runner, in the order in which they were made. */
export class RunnerLink {
  private last: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly url: string,
    private readonly onLost: () => void,
  ) {}

  /** Resolves once the runner has it, or cannot be reached. */
  async tell(report: Report): Promise<void> {
    await (this.last = this.last
      .then(() => this.post(report, AbortSignal.timeout(REPORT_WITHIN_MS)))
      .catch(this.onLost));
  }

  /** Waits for as long as a person takes, and holds up no later report. The signal withdraws the request. */
  async ask(report: Report, signal: AbortSignal): Promise<Ruling> {
    await this.last;
    return this.post(report, signal);
  }

  async drained(): Promise<void> {
    await this.last;
  }

  private async post(report: Report, signal: AbortSignal): Promise<Ruling> {
    const posted = request(this.url, { method: 'POST', agent: false, signal }).end(JSON.stringify(report));
    const [response] = (await once(posted, 'response')) as [IncomingMessage];
    // An abort is also emitted here, after `once` has stopped listening.
    posted.on('error', () => undefined);
    const body = await json(response);
    if (response.statusCode !== 200) throw new Error(`The runner replied ${response.statusCode}.`);
    return body as Ruling;
  }
}
