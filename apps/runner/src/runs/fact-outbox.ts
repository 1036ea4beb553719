import type { Acknowledgement } from '#contracts/messages/supervisor';
import { logFailure } from '#platform/retry';
import { sleep } from '#domain/clock';
import { REQUEST_BYTES_MAX } from '#domain/limits';
import type { Fact } from '#domain/run/model/facts';
import type { RunnerPorts } from '../ports/runner-ports.js';

const RESEND_MS = 200;
const BATCH_FACTS_MAX = 500;

/** Numbers a run's facts and resends them, oldest first, until the supervisor acknowledges them. */
export class FactOutbox {
  private readonly facts: Fact[] = [];
  /** The number of the oldest unacknowledged fact. */
  private firstNumber = 1;
  private sending = false;
  private closed = false;

  constructor(
    private readonly run: { readonly id: string; readonly hosting: string; readonly epoch: number },
    private readonly ports: Pick<RunnerPorts, 'clock' | 'log' | 'supervisor'>,
    private readonly acknowledged: (acknowledgement: Acknowledgement) => void,
  ) {}

  report(fact: Fact): void {
    this.facts.push(fact);
    if (!this.sending) void this.send();
  }

  close(): void {
    this.closed = true;
  }

  private async send(): Promise<void> {
    this.sending = true;
    // Lets the facts of one read from the terminal travel together.
    await Promise.resolve();
    while (this.facts.length > 0 && !this.closed) {
      const facts = this.nextBatch();
      try {
        const { id: runId, hosting, epoch } = this.run;
        const acknowledgement = await this.ports.supervisor.facts({
          runId,
          hosting,
          epoch,
          first: this.firstNumber,
          facts,
        });
        this.facts.splice(0, facts.length);
        this.firstNumber += facts.length;
        this.acknowledged(acknowledgement);
      } catch (error) {
        logFailure(this.ports.log, `Sending the facts of run ${this.run.id}`)(error);
        await sleep(this.ports.clock, RESEND_MS);
      }
    }
    this.sending = false;
  }

  private nextBatch(): Fact[] {
    const facts = this.facts.slice(0, BATCH_FACTS_MAX);
    if (facts.length === 1) return facts;
    let bytes = 0;
    const tooMany = facts.findIndex((fact) => (bytes += Buffer.byteLength(JSON.stringify(fact))) > REQUEST_BYTES_MAX);
    return tooMany < 0 ? facts : facts.slice(0, Math.max(1, tooMany));
  }
}
