import type { Inquiry, KeysOrder, WriteOrder } from '#contracts/messages/runner';
import { type Finding, notWritten } from '#domain/run/model/finding';
import { isTerminalReport } from '#domain/run/model/input';
import { plainKeys } from '#domain/run/model/plain-keys';
import { reasonNotToType, type SessionSnapshot } from '#domain/run/deliveries/write-preconditions';
import { findingFromLedger } from '#domain/run/model/ledger';
import type { NotWrittenReason } from '#domain/reasons';
import { deliver, type DeliveryTarget, WRITE_DEADLINE_MS } from './deliver.js';
import type { AgentSession } from '../sessions/agent-session.js';
import type { Ledger, Ledgers, RunnerPorts } from '../ports/runner-ports.js';
import type { Fact } from '#domain/run/model/facts';
import { logFailure } from '#platform/retry';
import { explainDenial, type Denied } from './explain-denial.js';

interface Attempt extends Pick<Inquiry, 'seq' | 'deliveryId'> {
  readonly promptId: string | null;
}

/** What the ledger on disk proves about a delivery that is no longer in memory. */
export async function lookUpFinding(ledgers: Ledgers, { runId, deliveryId, ledger }: Inquiry): Promise<Finding> {
  const { identity, entries } = await ledgers.read(runId, deliveryId, ledger.id);
  return findingFromLedger(entries, ledger, identity);
}

/**
 * The only way into an agent's terminal: one write at a time, and each delivery at most once. A session's deliveries
 * are numbered in order, so the latest number is enough to recognise a repeat.
 */
export class WriteGate {
  /** An earlier runner's has no finding. */
  private latest: { readonly seq: number; readonly finding?: Promise<Finding> };
  private lastTurn: { readonly epoch: number; readonly turn: number };
  /** Counts the deliveries and the typing that have begun. */
  private writes = 0;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly session: AgentSession,
    private readonly run: { readonly epoch: number; readonly ledger: Ledger; report(fact: Fact): void },
    private readonly ports: RunnerPorts,
  ) {
    this.latest = { seq: session.notes.get('deliverySeq') ?? 0 };
    this.lastTurn = session.notes.get('lastTurn') ?? { epoch: 0, turn: 0 };
  }

  /** Goes on with an earlier runner's session. Writes wait until it is known what is on its screen. */
  async takeOver(): Promise<void> {
    const { session } = this;
    await session.takeOver();
    const attempt = session.notes.get<Attempt>('attempt');
    // A hold is struck from the notes before its reply is written, so one that is still there has had none.
    if (attempt?.seq === this.latest.seq && session.running?.calls.heldPrompt(attempt.promptId))
      void this.settleOnce(attempt, () => Promise.resolve(notWritten('fenced')));
    void this.enqueue(() => session.findEarlierPrompt());
  }

  write(order: WriteOrder): Promise<Finding> {
    this.advanceTurn(order);
    const target: DeliveryTarget = {
      running: () => this.session.running,
      snapshot: (promptId) => this.snapshot(promptId),
      ledger: this.run.ledger,
      attempting: () => {
        const prompts = this.session.running?.prompts;
        if (prompts?.open?.id === order.input.promptId) prompts.note({ answered: true });
        const { seq, deliveryId, input } = order;
        this.session.notes.set('attempt', { seq, deliveryId, promptId: input.promptId } satisfies Attempt);
        this.noteSeq(seq);
      },
      denied: (denied) => void this.afterDenial(denied),
    };
    return (
      this.knownFinding(order) ??
      this.settleOnce(order, () => {
        this.writes++;
        return deliver(order, target, this.ports);
      })
    );
  }

  /** Says what became of a delivery. One that arrives later is refused, so that "not written" stays true. */
  inquire(inquiry: Inquiry): Promise<Finding> {
    return this.knownFinding(inquiry) ?? this.settleOnce(inquiry, () => Promise.resolve(notWritten('fenced')));
  }

  type(order: KeysOrder): Promise<NotWrittenReason | 'written'> {
    // Keys that arrive twice or out of order could land on a screen that their sender never saw.
    if (!this.advanceTurn(order)) return Promise.resolve('fenced');
    return this.enqueue(async () => {
      await this.session.running?.process.refresh('keys');
      const { running } = this.session;
      const typing = !isTerminalReport(order.keys);
      const reason = reasonNotToType(this.snapshot(null), { ...order, chatting: order.chatting && typing });
      if (reason || !running) return reason ?? 'process_gone';
      if (typing) this.writes++;
      if (typing) running.prompts.typedOver(order.actor, plainKeys(order.keys));
      this.session.output.terminals.typist = order.actor.connection;
      this.session.notes.flush();
      return (await running.process.type(order.keys, WRITE_DEADLINE_MS)) === 'all' ? 'written' : 'not_accepted';
    });
  }

  /** Resolves once every queued write has finished. */
  async idle(): Promise<void> {
    await this.queue;
  }

  private async afterDenial(denied: Denied): Promise<void> {
    const { session, writes, ports } = this;
    const { running, promptId, denial, steps, action } = denied;
    if (action?.isWhole) running.calls.refused(action.id);
    const told = await explainDenial(denied, {
      session,
      clock: ports.clock,
      isOvertaken: () => this.writes !== writes,
      inTurn: (work) => this.enqueue(work),
    }).catch(logFailure(ports.log, `Explaining the denial of ${promptId}`, 'warn'));
    if (denial.words === null && !steps.some(({ endsTurn }) => endsTurn)) return;
    const words = denial.words && session.secrets.redactor.redact(denial.words);
    const of = { agentId: session.id, process: running.number, promptId };
    this.run.report({ type: 'DenialExplained', ...of, words, told: told ?? 'no' });
  }

  private knownFinding(delivery: Inquiry): Promise<Finding> | undefined {
    const { seq, finding } = this.latest;
    if (delivery.seq > seq) return undefined;
    if (delivery.seq === seq && finding) return finding;
    return this.enqueue(async () => {
      const found = await lookUpFinding(this.ports.ledgers, delivery);
      // The supervisor takes a mere absence to mean that the process is gone too.
      return 'reason' in found && found.reason === 'absent_from_ledger' ? notWritten('fenced') : found;
    });
  }

  private noteSeq(seq: number): void {
    this.session.notes.set('deliverySeq', seq);
    this.session.notes.flush();
  }

  private settleOnce({ seq, deliveryId }: Omit<Attempt, 'promptId'>, settle: () => Promise<Finding>): Promise<Finding> {
    const finding = this.enqueue(async () => {
      const found = await settle().catch((error: unknown): Finding => {
        this.ports.log.error(`Delivery ${deliveryId} failed, and may have been partly written`, error, { deliveryId });
        return { verdict: 'unknown', reason: 'attempt_without_result' };
      });
      this.noteSeq(seq);
      this.run.ledger.note({ deliveryId, at: this.ports.clock.now(), finding: found });
      return found;
    });
    this.latest = { seq, finding };
    return finding;
  }

  /** A supervisor numbers its writes by `turn`. False if this one is not newer than all that came before. */
  private advanceTurn({ epoch, turn }: { readonly epoch: number; readonly turn: number }): boolean {
    const isNext = epoch > this.lastTurn.epoch || (epoch === this.lastTurn.epoch && turn > this.lastTurn.turn);
    if (isNext) this.session.notes.set('lastTurn', (this.lastTurn = { epoch, turn }));
    return isNext;
  }

  private enqueue<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.queue.then(work);
    // The caller gets the rejection, and the queue goes on.
    this.queue = result.catch(() => undefined);
    return result;
  }

  private snapshot(promptId: string | null): SessionSnapshot {
    const { running } = this.session;
    const held = running?.calls.heldPrompt(promptId);
    return {
      time: this.ports.clock.now(),
      epoch: this.run.epoch,
      process: running?.number ?? null,
      prompt: held ? { id: held.id, answered: false, typedOver: false } : (running?.prompts.open ?? null),
    };
  }
}
