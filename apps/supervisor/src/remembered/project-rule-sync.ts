import type { Receipt } from '#contracts/messages/supervisor';
import type { ProjectRules } from '#domain/policy/remembered-rule';
import { Refusal } from '#domain/refusals';
import type { CommandOf } from '#domain/run/model/commands';
import type { Fact } from '#domain/run/model/facts';
import { projectRuleChanges } from '#domain/run/prompts/remembered';
import { describeError } from '#platform/errors';
import type { Log } from '#platform/log';
import type { OwnedRun } from '../ownership/owned-run.js';
import { NO_PROJECT_RULES, type ProjectRuleStore } from './project-rule-store.js';
import { rememberedIn } from '#domain/run/completion';

const NOT_KEPT = 'The answer was given, but the rule could not be stored, so it is not remembered.';

/** Keeps each run's journaled copy of its projects' rules in step with the store, which other supervisors change too. */
export class ProjectRuleSync {
  /** A run's reads and writes take turns, so that an older reading never replaces a newer one. */
  private readonly turns = new WeakMap<OwnedRun, Promise<unknown>>();
  private isSyncingAll = false;
  private isFailing = false;

  constructor(
    private readonly store: ProjectRuleStore,
    private readonly log: Log,
  ) {}

  /** Never rejects. */
  sync(run: OwnedRun): Promise<void> {
    const hasProject = run.handler.run.sessions.some(({ agent }) => agent.project);
    return hasProject ? this.inTurn(run, () => this.apply(run)) : Promise.resolve();
  }

  async syncAll(runs: readonly OwnedRun[]): Promise<void> {
    if (this.isSyncingAll) return;
    this.isSyncingAll = true;
    await Promise.all(runs.map((run) => this.sync(run)));
    this.isSyncingAll = false;
  }

  /** Whether the store must be read before these facts are judged, since a rule may just have been forgotten. */
  isNeededFor({ handler }: OwnedRun, facts: readonly Fact[]): boolean {
    const asks = facts.some(({ type }) => type === 'PromptOpened' || type === 'CallReported');
    return asks && handler.run.remembered.some(({ scope }) => scope === 'project');
  }

  /** The journal comes first. After a crash between the two, the rule is not in the store and so leaves the run. */
  async answerAndRemember(run: OwnedRun, command: CommandOf<'Answer'>): Promise<Receipt> {
    const { receipt } = await this.inTurn(run, async () => {
      await this.store.checkRoom();
      await this.apply(run);
      const decision = await run.accept(command);
      // It begins to wait now, since the delivery may be over before the rule is stored.
      const receipt = Promise.allSettled([run.receiptFor(command, decision)]);
      await this.store.add(rememberedIn(decision.events)).catch((error: unknown) => {
        throw new Refusal('rules_unavailable', `${NOT_KEPT} ${describeError(error)}`);
      });
      return { receipt };
    });
    const [settled] = await receipt;
    if (settled.status === 'rejected') throw settled.reason;
    return settled.value;
  }

  private async apply({ handler, isChecked }: OwnedRun): Promise<void> {
    const stored = await this.readOrNone();
    const { added, gone } = projectRuleChanges(handler.run, stored);
    if (added.length + gone.length === 0 || !isChecked || handler.retired || handler.outageAt !== null) return;
    await handler.submitBestEffort({ type: 'SyncProjectRules', ...stored });
  }

  /** A rule that cannot be shown to exist allows nothing. */
  private async readOrNone(): Promise<ProjectRules> {
    try {
      const stored = await this.store.read();
      this.isFailing = false;
      return stored;
    } catch (error) {
      if (!this.isFailing) this.log.warn(`No rule that is remembered for a project applies. ${describeError(error)}`);
      this.isFailing = true;
      return NO_PROJECT_RULES;
    }
  }

  private inTurn<Result>(run: OwnedRun, work: () => Promise<Result>): Promise<Result> {
    const result = (this.turns.get(run) ?? Promise.resolve()).then(work);
    this.turns.set(run, Promise.allSettled([result]));
    return result;
  }
}
