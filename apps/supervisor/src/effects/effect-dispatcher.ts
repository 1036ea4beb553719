import type { Inquiry, WriteOrder } from '#contracts/messages/runner';
import type { KeysRequest } from '#contracts/messages/supervisor';
import { basicActor } from '#domain/actor';
import { sleep } from '#domain/clock';
import type { Command } from '#domain/run/model/commands';
import type { Decision } from '#domain/run/decide';
import { pendingEffectsOf, type PendingEffect } from '#domain/run/pending-effects';
import type { RunEvent } from '#domain/run/model/events';
import { dialogOf, type Delivery, type Run, sessionOf } from '#domain/run/model/state';
import type { Finding } from '#domain/run/model/finding';
import { kindOfKeys } from '#domain/run/model/input';
import { KEYS_LIFE_MS } from '#domain/run/deliveries/write-preconditions';
import type { NotWrittenReason } from '#domain/reasons';
import { Refusal } from '#domain/refusals';
import { logFailure } from '#platform/retry';
import { StallLog } from '#platform/stall-log';
import type { RunnerClient, SupervisorPorts } from '../ports/supervisor-ports.js';
import type { RunCommandHandler } from '../commands/run-command-handler.js';
import type { Policy } from '#domain/policy/policy';
import { denialOf } from '#domain/run/deliveries/denial';
import { advisoryCallsFor } from '#domain/run/hooks/advisory-hooks';
import { guardsUnseenDialogs } from '#domain/run/hand/hand';

const REPEAT_EFFECT_MS = 300;

/** Sends a run's durable decisions to its runner, and has the results journaled. */
export class EffectDispatcher {
  private readonly writes = new Map<string, Promise<Finding | null>>();
  private readonly effectsInFlight = new Set<string>();
  /** Of the effects whose last try failed. */
  private readonly stalls = new Map<string, StallLog>();
  private keysInFlight = 0;
  private turn = 0;

  constructor(
    private readonly handler: RunCommandHandler,
    private readonly ports: Pick<SupervisorPorts, 'clock' | 'log'> & { readonly runner: RunnerClient },
    private readonly onReply: () => void,
  ) {}

  get isIdle(): boolean {
    return this.writes.size === 0 && this.keysInFlight === 0;
  }

  /** Each delivery is sent here and nowhere else, once. If this supervisor dies first, the next only asks what happened. */
  sendDeliveries({ events, run }: Decision, command: Command): void {
    for (const event of events) {
      if (event.type !== 'DecisionMade' && event.type !== 'LineAccepted') continue;
      const { agentId } = event.data;
      const { delivery, policy } = sessionOf(run, agentId) ?? {};
      const input = policy && inputOf(event, command, policy);
      if (input && delivery)
        this.writes.set(delivery.id, this.write({ ...this.inquiryFor(agentId, delivery), input, turn: ++this.turn }));
    }
  }

  /** Each is sent once, and nothing waits for it. */
  sendAdvisoryHooks({ events, run }: Decision, before: Run): void {
    for (const [at, call] of advisoryCallsFor(before, events).entries()) {
      void this.ports.runner
        .runAdvisoryHook({ runId: run.id, id: `${run.seq}.${at}`, call })
        .catch(logFailure(this.ports.log, `Starting hook ${call.name} in run ${run.id}`, 'warn'));
    }
  }

  /** Null when the runner did not reply. */
  findingOf(deliveryId: string): Promise<Finding | null> {
    return this.writes.get(deliveryId) ?? Promise.resolve(null);
  }

  /** Undefined when the runner did not reply. */
  async sendKeys(
    { run }: Decision,
    { agentId, actor, keys }: KeysRequest,
  ): Promise<NotWrittenReason | 'written' | undefined> {
    const session = sessionOf(run, agentId);
    const to = {
      runId: run.id,
      hosting: run.hosting?.id ?? '',
      agentId,
      process: session?.process ?? 0,
      epoch: run.epoch,
    };
    const hand = {
      actor: basicActor(actor),
      chatting: session !== undefined && guardsUnseenDialogs(session),
      knownPromptId: (session && dialogOf(session)?.id) ?? null,
    };
    const expiresAt = this.ports.clock.now() + KEYS_LIFE_MS;
    this.keysInFlight++;
    const result = await this.ports.runner
      .type({ ...to, ...hand, keys, expiresAt, turn: ++this.turn })
      .catch(logFailure(this.ports.log, `Sending keys in run ${run.id}`));
    await this.handler.submitBestEffort({
      type: 'RecordKeysReturned',
      agentId,
      keys: kindOfKeys(keys),
      dropped: result === 'prompt_open',
    });
    this.keysInFlight--;
    this.onReply();
    return result;
  }

  /** Each effect is safe to repeat, and is repeated until the run's state no longer calls for it. */
  dispatchPendingEffects(): void {
    const { run, retired, outageAt } = this.handler;
    if (retired || outageAt !== null) return;
    for (const effect of pendingEffectsOf(run)) if (!this.effectsInFlight.has(effect.key)) void this.dispatch(effect);
  }

  private async write(order: WriteOrder): Promise<Finding | null> {
    const { agentId, deliveryId } = order;
    const noReply = logFailure(this.ports.log, `Sending delivery ${deliveryId}`, 'warn');
    const finding = (await this.ports.runner.write(order).catch(noReply)) ?? null;
    await this.handler.submitBestEffort({ type: 'RecordFinding', agentId, deliveryId, finding });
    this.writes.delete(deliveryId);
    this.onReply();
    return finding;
  }

  private async dispatch(effect: PendingEffect): Promise<void> {
    this.effectsInFlight.add(effect.key);
    const stalls =
      this.stalls.get(effect.key) ??
      new StallLog(`The order to ${effect.type} in run ${this.handler.run.id}`, this.ports);
    this.stalls.delete(effect.key);
    try {
      await this.carryOut(effect);
      stalls.succeeded();
    } catch (error) {
      stalls.failed(error);
      this.stalls.set(effect.key, stalls);
      if (effect.type === 'launch' && Refusal.from(error)?.code === 'request_invalid') {
        const { agentId, process } = effect;
        await this.handler.submitBestEffort({ type: 'RecordLaunchRefused', agentId, process });
      }
    }
    await sleep(this.ports.clock, REPEAT_EFFECT_MS);
    this.effectsInFlight.delete(effect.key);
    this.dispatchPendingEffects();
  }

  private async carryOut(effect: PendingEffect): Promise<unknown> {
    const { runner } = this.ports;
    const { id: runId, epoch } = this.handler.run;
    if (effect.type === 'inquire') {
      const { agentId, delivery } = effect;
      const noReply = logFailure(this.ports.log, `Asking about delivery ${delivery.id}`);
      const finding = (await runner.inquire(this.inquiryFor(agentId, delivery)).catch(noReply)) ?? null;
      return this.handler.submitBestEffort({ type: 'RecordFinding', agentId, deliveryId: delivery.id, finding });
    }
    const { hosting } = effect;
    if (effect.type === 'runHook') return runner.runHook({ runId, hosting, number: effect.number, call: effect.call });
    if (effect.type === 'commitWork') return runner.commitWork({ runId, hosting, request: effect.request });
    const order = { runId, epoch, hosting, agentId: effect.agentId, process: effect.process };
    if (effect.type === 'runGateHooks') return runner.runGateHooks({ ...order, request: effect.request });
    if (effect.type === 'launch') {
      const { dependencies: informants, requireGate, onDefaultModel } = effect;
      return runner.launch({
        ...order,
        informants,
        ...(requireGate && { requireGate }),
        ...(onDefaultModel && { onDefaultModel }),
      });
    }
    return effect.type === 'stop' ? runner.stop(order) : runner.keepOutput({ ...order, isComplete: effect.isComplete });
  }

  private inquiryFor(agentId: string, { id, seq, process, hosting, ledger }: Delivery): Inquiry {
    const { id: runId, epoch } = this.handler.run;
    return { runId, hosting, agentId, process, epoch, deliveryId: id, seq, ledger };
  }
}

/** Typed text is in no event, so it comes from the command that carried it. */
function inputOf({ type, data }: RunEvent, command: Command, policy: Policy): WriteOrder['input'] | undefined {
  if (type === 'LineAccepted' && command.type === 'SendLine') return { promptId: null, line: command.text };
  if (type !== 'DecisionMade') return undefined;
  const { promptId, decision } = data;
  const byPolicy = data.by === 'policy';
  if (data.options) return { promptId, answer: { options: data.options }, byPolicy };
  if (decision === 'allow') return { promptId, answer: { choice: decision }, byPolicy };
  if (decision === 'deny') {
    const words = !byPolicy && command.type === 'Answer' ? command.words : undefined;
    return { promptId, answer: { choice: decision }, byPolicy, denial: denialOf(policy, data, words) };
  }
  return command.type === 'Answer' && 'text' in command.answer
    ? { promptId, answer: command.answer, byPolicy: false }
    : undefined;
}
