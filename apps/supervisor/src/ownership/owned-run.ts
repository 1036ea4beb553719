import type { CensusEntry } from '#contracts/messages/runner';
import type { KeysRequest, Receipt } from '#contracts/messages/supervisor';
import { basicActor } from '#domain/actor';
import { Refusal } from '#domain/refusals';
import type { Command, PersonCommand } from '#domain/run/model/commands';
import { type Completion, completionOf, resultOfInput } from '#domain/run/completion';
import type { Decision } from '#domain/run/decide';
import { refusalFor, refusalForKeys } from '#domain/run/deliveries/deliveries';
import { type Run } from '#domain/run/model/state';
import { outcomeOf } from '#domain/run/model/finding';
import { kindOfKeys } from '#domain/run/model/input';
import type { ChainEnd } from '#journal';
import { EffectDispatcher } from '../effects/effect-dispatcher.js';
import type { RunnerClient, SupervisorPorts } from '../ports/supervisor-ports.js';
import { RunCommandHandler } from '../commands/run-command-handler.js';
import type { RunStream } from '../commands/run-stream.js';
import { findLostSeq } from './lost-events.js';

const COMPLETION_WAIT_MS = 9000;
const STILL_TO_DO =
  'The request is journaled, but the runner has not carried it out yet. It will once it answers; `belay status` shows when. If the runner is gone for good, use `belay end --force`.';
const EFFECT_UNRECORDED =
  'The request is journaled, but the journal failed before its outcome could be recorded. Fix the cause, such as a full disk, then use `belay thaw`.';

/** A run that this supervisor owns. It takes people's commands, and waits for the effect of each. */
export class OwnedRun {
  readonly handler: RunCommandHandler;
  readonly runner: RunnerClient;
  /** False until the journal has been compared with what the runner last saw of it. */
  isChecked = true;
  private checking: Promise<void> | undefined;
  private readonly dispatcher: EffectDispatcher;
  private readonly watchers = new Set<() => void>();

  constructor(
    run: Run,
    private readonly stream: RunStream,
    private readonly ports: SupervisorPorts,
    private readonly onChange: (run: OwnedRun) => void,
  ) {
    this.handler = new RunCommandHandler(run, stream, ports, {
      committed: (decision, command, before) => {
        this.dispatcher.sendDeliveries(decision, command);
        this.dispatcher.sendAdvisoryHooks(decision, before);
      },
      changed: () => this.changed(),
    });
    this.runner = ports.runners.client(run.runnerId);
    this.dispatcher = new EffectDispatcher(this.handler, { ...ports, runner: this.runner }, () => this.changed());
  }

  get isIdle(): boolean {
    return this.handler.isIdle && this.dispatcher.isIdle;
  }

  /** What the runner is told of the journal. Before the check it would replace the runner's evidence of a loss. */
  get head(): ChainEnd | undefined {
    return this.isChecked ? this.stream.head : undefined;
  }

  /** Makes up for the check of a takeover during which the runner was silent. Refuses if it still cannot be made. */
  check(census?: readonly CensusEntry[]): Promise<void> {
    const compare = async () => {
      const entries = census ?? (await this.runner.census({ claims: [] }));
      const lostSeq = await findLostSeq(this.handler.run, entries, this.ports);
      if (lostSeq !== undefined) await this.accept({ type: 'RecordEventsLost', lostSeq });
      this.isChecked = true;
    };
    return (this.checking ??= compare().finally(() => (this.checking = undefined)));
  }

  /** A runner that answers can stop its agents and say how they ended, which is better than not knowing. */
  async abandon(command: Extract<PersonCommand, { type: 'Abandon' }>): Promise<Receipt> {
    const answers = await this.runner.census({ claims: [] }).then(
      () => true,
      () => false,
    );
    return this.handleCommand(answers ? { ...command, type: 'End' } : command);
  }

  /** Throws the refusal, if there is one. */
  async accept(command: Command): Promise<Decision> {
    const decision = await this.handler.submit(command);
    if (decision.refused) throw new Refusal(decision.refused);
    return decision;
  }

  async handleCommand(command: PersonCommand): Promise<Receipt> {
    const before = this.handler.run;
    const decision = await this.accept(command);
    const forgotten = command.type === 'ForgetRule' && before.remembered.find(({ id }) => id === command.ruleId);
    return { ...(await this.receiptFor(command, decision)), ...(forgotten && { forgotten }) };
  }

  /** Waits for the effect of a command that was accepted. Call it at once, while its delivery is still under way. */
  async receiptFor(command: PersonCommand, decision: Decision): Promise<Receipt> {
    const runId = decision.run.id;
    if (command.type === 'Answer' || command.type === 'SendLine') {
      const { deliveryId, ...more } = resultOfInput(command, decision);
      return { runId, ...more, ...(deliveryId && (await this.delivered(deliveryId, command.type === 'SendLine'))) };
    }
    if (this.handler.outageAt !== null && (command.type === 'Stop' || command.type === 'End')) {
      await this.stopUnjournaled(command);
    } else await this.completed((now) => completionOf(command, decision.run, now));
    return { runId };
  }

  async type(request: KeysRequest): Promise<void> {
    const { actor, agentId, chat } = request;
    const decision = await this.accept({ type: 'Type', actor, agentId, chat, keys: kindOfKeys(request.keys) });
    const refused = refusalForKeys(await this.dispatcher.sendKeys(decision, request));
    if (refused) throw new Refusal(refused);
  }

  async completed(completion: (run: Run) => Completion): Promise<void> {
    const { handler } = this;
    const result = await this.watch(COMPLETION_WAIT_MS, () => {
      const interrupted = handler.retired ? new Refusal('supervisor_unavailable') : undefined;
      const unrecorded = handler.outageAt === null ? undefined : new Refusal('audit_unavailable', EFFECT_UNRECORDED);
      return completion(handler.run) ?? interrupted ?? unrecorded;
    });
    if (result !== 'done') throw result ?? new Refusal('runner_unavailable', STILL_TO_DO);
  }

  /** Takes no new command, and waits until those under way have their outcomes journaled. */
  async drain(withinMs: number): Promise<void> {
    this.handler.draining = true;
    await this.watch(withinMs, () => this.isIdle || undefined);
    this.handler.retire();
  }

  private async delivered(deliveryId: string, isLine: boolean) {
    const finding = await this.dispatcher.findingOf(deliveryId);
    const delivery = { deliveryId, outcome: outcomeOf(finding) };
    const refused = refusalFor(finding, isLine);
    if (refused) throw new Refusal(refused, undefined, delivery);
    return delivery;
  }

  /** Stopping is the only action taken while the journal is down. The runner reports it, so it is journaled later. */
  private async stopUnjournaled(command: Extract<PersonCommand, { type: 'Stop' | 'End' }>): Promise<void> {
    const { id: runId, epoch, hosting, sessions } = this.handler.run;
    // A task that was never launched has no process to name.
    const launched = sessions.filter(({ process }) => process > 0);
    const chosen = launched.filter((session) => command.type === 'End' || session.agent.agentId === command.agentId);
    if (!hosting || chosen.length === 0) throw new Refusal('audit_unavailable');
    const order = {
      runId,
      epoch,
      hosting: hosting.id,
      unjournaledBy: basicActor(command.actor),
      endsRun: command.type === 'End',
    };
    const stopped = await Promise.all(
      chosen.map(({ agent, process }) => this.runner.stop({ ...order, agentId: agent.agentId, process })),
    );
    if (stopped.includes(false)) throw new Refusal('stop_unconfirmed');
  }

  private watch<Result>(withinMs: number, probe: () => Result | undefined): Promise<Result | undefined> {
    return new Promise((resolve) => {
      const finish = (result: Result | undefined) => {
        cancel();
        this.watchers.delete(check);
        resolve(result);
      };
      const check = () => {
        const result = probe();
        if (result !== undefined) finish(result);
      };
      const cancel = this.ports.clock.after(withinMs, () => finish(undefined));
      this.watchers.add(check);
      check();
    });
  }

  private changed(): void {
    this.dispatcher.dispatchPendingEffects();
    for (const check of this.watchers) check();
    this.onChange(this);
  }
}
