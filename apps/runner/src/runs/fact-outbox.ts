import type { Acknowledgement } from '#contracts/messages/supervisor';
import { describeError } from '#platform/errors';
import { Notes } from '#platform/notes';
import { StallLog } from '#platform/stall-log';
import { sleep } from '#domain/clock';
import { REQUEST_BYTES_MAX } from '#domain/limits';
import { Refusal, type RefusalCode } from '#domain/refusals';
import type { Fact } from '#domain/run/model/facts';
import type { RunnerPorts } from '../ports/runner-ports.js';

const RESEND_MS = 200;
const BATCH_FACTS_MAX = 500;
/** The refusals that a fact brings on itself. Any other says that the supervisor, or the whole run, is out of reach. */
const FOR_ITS_CONTENT: readonly RefusalCode[] = ['request_invalid', 'request_too_large', 'internal_error'];
const REFUSALS_MAX = 3;
/** NATS takes 1 MiB by default. Its client does not tell a larger message from a lost connection. */
const FACT_BYTES_MAX = 1_000_000;

/** Numbers a run's facts and resends them, oldest first, until the supervisor acknowledges them. */
export class FactOutbox {
  private readonly facts: Fact[];
  /** The number of the oldest unacknowledged fact. */
  private firstNumber: number;
  /** Also true until `open`. */
  private sending = true;
  private closed = false;
  /** The facts up to this number go one at a time, to find the one for which their batch was refused. */
  private singlyThrough = 0;
  /** How often the oldest fact was refused for its content. */
  private refusals = 0;
  private readonly stalls: StallLog;

  constructor(
    private readonly run: { readonly id: string; readonly hosting: string; readonly epoch: number },
    private readonly ports: Pick<RunnerPorts, 'clock' | 'log' | 'supervisor'>,
    private readonly acknowledged: (acknowledgement: Acknowledgement, facts: readonly Fact[]) => void,
    private readonly notes = Notes.NONE,
  ) {
    this.firstNumber = notes.get('first') ?? 1;
    const count = notes.names.filter((name) => name !== 'first').length;
    this.facts = Array.from({ length: count }).flatMap((_, at) => notes.get<Fact>(`${this.firstNumber + at}`) ?? []);
    this.stalls = new StallLog(`Sending the facts of run ${run.id}`, ports);
  }

  /** Begins to send. An acknowledgement may release a call, so each that an earlier runner held must be found first. */
  open(): void {
    void this.send();
  }

  report(fact: Fact): void {
    this.notes.set(`${this.firstNumber + this.facts.length}`, fact);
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
      // The supervisor skips a number that it has seen, so the next runner must not give it to another fact.
      this.notes.flush();
      try {
        const { id: runId, hosting, epoch } = this.run;
        const acknowledgement = await this.ports.supervisor.facts({
          runId,
          hosting,
          epoch,
          first: this.firstNumber,
          facts,
        });
        this.stalls.succeeded();
        // In this order, a runner that dies between two releases leaves the next one to hear of them again.
        this.acknowledged(acknowledgement, facts);
        this.passOver(facts.length);
      } catch (error) {
        this.stalls.failed(error);
        this.noteRefusal(facts, error);
        await sleep(this.ports.clock, RESEND_MS);
      }
    }
    this.sending = false;
  }

  private passOver(count: number): void {
    this.facts.splice(0, count);
    for (let left = count; left > 0; left--) this.notes.set(`${this.firstNumber++}`, undefined);
    this.notes.set('first', this.firstNumber);
    this.refusals = 0;
  }

  /** One fact that can never be taken must not hold up those behind it, so a report of its loss takes its place. */
  private noteRefusal([fact, ...others]: readonly Fact[], error: unknown): void {
    const code = fact && bytesOf(fact) > FACT_BYTES_MAX ? 'request_too_large' : Refusal.from(error)?.code;
    if (!fact || !code || !FOR_ITS_CONTENT.includes(code)) return;
    if (others.length > 0) this.singlyThrough = this.firstNumber + others.length;
    if (others.length > 0 || ++this.refusals < REFUSALS_MAX) return;

    const fields = { runId: this.run.id, factType: fact.type, code, error: describeError(error) };
    this.ports.log.warn('The supervisor refuses a fact for good, so the journal will lack it', fields);
    // A supervisor of an earlier release refuses the report too.
    if (fact.type === 'Refused') return this.passOver(1);
    const about = 'agentId' in fact ? { agentId: fact.agentId, process: fact.process } : null;
    this.facts[0] = { type: 'Refused', factType: fact.type, code, about };
    this.notes.set(`${this.firstNumber}`, this.facts[0]);
    this.refusals = 0;
  }

  private nextBatch(): Fact[] {
    const facts = this.facts.slice(0, this.firstNumber <= this.singlyThrough ? 1 : BATCH_FACTS_MAX);
    if (facts.length === 1) return facts;
    let bytes = 0;
    const tooMany = facts.findIndex((fact) => (bytes += bytesOf(fact)) > REQUEST_BYTES_MAX);
    return tooMany < 0 ? facts : facts.slice(0, Math.max(1, tooMany));
  }
}

function bytesOf(fact: Fact): number {
  return Buffer.byteLength(JSON.stringify(fact));
}
