import { explainDamage, foldRun } from '#archive/fold';
import { findRun } from '#archive/find-run';
import type {
  EventsQuery,
  IndexApi,
  Page,
  PageQuery,
  ProjectorApi,
  PromptQuery,
  RunQuery,
  RunsQuery,
} from '#contracts/messages/projector';
import type { Log } from '#platform/log';
import { MAIN_RUNNER, runOf } from '#domain/ids';
import { REQUEST_BYTES_MAX, PAGE_ITEMS_MAX } from '#domain/limits';
import { planView } from '#domain/projections/views/plan-view';
import { usageOfAll } from '#domain/projections/views/usage-view';
import { outcomeFields } from '#domain/projections/views/run-listing';
import { Refusal } from '#domain/refusals';
import { decodeEvent, isTooNew } from '#domain/run/model/envelope';
import { replay } from '#domain/run/evolve/evolve';
import type { Run } from '#domain/run/model/state';
import {
  agentView,
  pendingPrompts,
  promptView,
  rememberedField,
  runSnapshot,
  runView,
} from '#domain/projections/views/views';
import { type JournalReader, type StreamHead } from '#journal';
import { LiveRuns } from './live-runs.js';
import { promptOf } from '#domain/run/model/state';

/** Answers queries about runs from the journal alone. It stores nothing, so it can be restarted at any time. */
export class Projector implements Omit<ProjectorApi, 'metrics' | keyof IndexApi> {
  /** The runs whose journal has failed. */
  outages: ReadonlySet<string> = new Set();
  private readonly folds: LiveRuns;

  /** Several servers may share a journal. The live runs of a runner that this one does not serve are left to the others. */
  constructor(
    private readonly journal: JournalReader,
    private readonly log: Log,
    private readonly serves: (runnerId: string) => boolean = () => true,
  ) {
    this.folds = new LiveRuns(journal, log);
  }

  async runs({ limit }: RunsQuery) {
    const live = await this.folds.current();
    const views = [];
    for (const head of await this.journal.findStreams('', limit)) {
      try {
        views.push(runView(live.get(head.stream)?.run ?? (await this.outline(head))));
      } catch (error) {
        if (!isTooNew(error)) throw error;
        this.log.error(`Run ${head.stream} is left out of the list of runs`, error, { runId: head.stream });
      }
    }
    return views;
  }

  async status({ run: name }: RunQuery) {
    const run = await this.fold(name);
    if (run.endedAt === null && !this.isOurs(run)) throw new Refusal('run_elsewhere');
    return {
      ...runView(run),
      ...outcomeFields(run),
      journalFailed: this.outages.has(run.id),
      agents: this.agentsOf(run),
      usage: usageOfAll(run.sessions),
      ...rememberedField(run),
    };
  }

  async snapshot(name: string) {
    const run = await this.fold(name);
    return runSnapshot(run, this.outages.has(run.id));
  }

  async agents({ from }: PageQuery) {
    const agents = (await this.liveRuns()).flatMap((run) => this.agentsOf(run));
    return pageOf(agents, from);
  }

  async prompts({ from }: PageQuery) {
    const pending = (await this.liveRuns()).flatMap((run) => pendingPrompts(run, this.outages.has(run.id)));
    pending.sort((one, other) => one.detectedAt.localeCompare(other.detectedAt));
    return pageOf(pending, from);
  }

  async prompt({ id }: PromptQuery) {
    const run = (await this.folds.current()).get(runOf(id) ?? '')?.run;
    if (run && !this.isOurs(run)) throw new Refusal('run_elsewhere');
    const session = run?.sessions.find((each) => promptOf(each, id));
    const prompt = promptOf(session, id);
    const view = run && session && prompt && promptView(run, session, prompt, { uncut: true });
    if (!view) throw new Refusal('decision_stale');
    return view;
  }

  async events({ runId, from }: EventsQuery) {
    const { stream, seq, closedAtSeq } = await findRun(this.journal, runId);
    const { items } = pageOf(await this.journal.read(stream, from, PAGE_ITEMS_MAX), 0);
    return { events: items.map(decodeEvent), complete: closedAtSeq !== null && from + items.length > seq };
  }

  async liveRuns(): Promise<Run[]> {
    return Array.from((await this.folds.current()).values(), ({ run }) => run).filter((run) => this.isOurs(run));
  }

  isOurs(run: Run): boolean {
    return this.serves(run.runnerId);
  }

  async plan({ run }: RunQuery) {
    const view = planView(await this.fold(run));
    if (!view) throw new Refusal('not_a_plan');
    return view;
  }

  async live() {
    return { runs: (await this.liveRuns()).map(runView), journalFailed: [...this.outages] };
  }

  async whereabouts({ run }: RunQuery) {
    const head = await findRun(this.journal, run);
    const outline = await this.outline({ ...head, closedAtSeq: null }).catch(() => undefined);
    return { head, runnerId: outline?.runnerId ?? MAIN_RUNNER };
  }

  async stored({ runId, from }: EventsQuery) {
    return pageOf(await this.journal.read(runId, from, PAGE_ITEMS_MAX).catch(explainDamage), 0).items;
  }

  private async fold(name: string): Promise<Run> {
    const { stream } = await findRun(this.journal, name);
    const fold = (await this.folds.current()).get(stream) ?? (await foldRun(this.journal, stream).catch(explainDamage));
    if (!fold) throw new Refusal('run_unknown');
    return fold.run;
  }

  private agentsOf(run: Run) {
    return run.sessions.map((session) => agentView(run, session, this.outages.has(run.id)));
  }

  /** Folds only a run's first event and its end, which is all that a list of runs shows. */
  private async outline({ stream, seq, closedAtSeq }: StreamHead): Promise<Run> {
    let run: Run | undefined;
    for (const at of closedAtSeq === null ? [1] : [1, closedAtSeq]) {
      for (const stored of await this.journal.read(stream, at, 1)) run = replay(run, decodeEvent(stored));
    }
    if (!run) throw new Refusal('journal_damaged');
    return { ...run, seq };
  }
}

function pageOf<Item>(all: readonly Item[], from: number): Page<Item> {
  const items: Item[] = [];
  let bytes = 0;
  for (const item of all.slice(from, from + PAGE_ITEMS_MAX)) {
    bytes += Buffer.byteLength(JSON.stringify(item));
    if (bytes > REQUEST_BYTES_MAX && items.length > 0) break;
    items.push(item);
  }
  return { items, next: from + items.length < all.length ? from + items.length : null };
}
