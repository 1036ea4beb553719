import type { ProofDue } from '#agents';
import type { Cancel, Clock } from '#domain/clock';
import type { ProcessContext } from './question-reports.js';

/** How long after each moment the hook may take to call in. A busy machine starts an agent slowly. */
const WITHIN_MS: Readonly<Record<ProofDue, number>> = { launch: 60_000, idle: 20_000, working: 10_000 };

const SILENT =
  "The agent has not run Belay's hook, so its tool calls are not judged. Look for a setting that turns hooks off in its user, project or managed settings, and remove it.";

/** Waits for an agent's hook to call in, and reports whether it did. */
export class GateProof {
  private state: 'unwanted' | 'awaited' | 'silent' | 'proved' = 'unwanted';
  private due: ProofDue | undefined;
  private readonly timers = new Map<ProofDue, Cancel>();

  constructor(
    private readonly context: Pick<ProcessContext, 'agentId' | 'process' | 'report' | 'notes'>,
    private readonly clock: Clock,
  ) {}

  get isProved(): boolean {
    return this.state === 'proved';
  }

  await(due: ProofDue): void {
    [this.state, this.due] = [this.context.notes.get('gateProof') ?? 'awaited', due];
    this.reached('launch');
  }

  reached(moment: ProofDue): void {
    const isDue = moment === this.due || moment === 'working';
    if (this.state === 'awaited' && isDue && !this.timers.has(moment))
      this.timers.set(
        moment,
        this.clock.after(WITHIN_MS[moment], () => this.giveUp()),
      );
  }

  proved(): void {
    if (this.state !== 'awaited' && this.state !== 'silent') return;
    const { agentId, process } = this.context;
    this.settle('proved');
    this.context.report({ type: 'GateProved', agentId, process });
  }

  /** An agent that did its job and never called in has run unsupervised. One that failed may never have begun. */
  exited(succeeded: boolean): void {
    if (this.timers.size > 0 && succeeded) this.giveUp();
    this.settle('unwanted');
  }

  private giveUp(): void {
    const { agentId, process } = this.context;
    this.settle('silent');
    this.context.report({ type: 'GateSilent', agentId, process, message: SILENT });
  }

  private settle(state: GateProof['state']): void {
    this.state = state;
    this.context.notes.set('gateProof', state);
    for (const cancel of this.timers.values()) cancel();
    this.timers.clear();
  }
}
