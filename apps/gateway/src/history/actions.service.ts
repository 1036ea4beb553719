import { Injectable } from '@nestjs/common';
import { explainDamage, type Fold, foldRun } from '#archive/fold';
import type { ActionsPage } from '#contracts/messages/projector';
import { PAGE_ITEMS_MAX } from '#domain/limits';
import { Actions } from '#domain/projections/actions';
import { BackendService } from '../shared/backend.service.js';
import { remoteJournal } from './remote-archive.js';

const RUNS_KEPT = 8;
const KEPT_MS = 60_000;

interface Reading {
  readonly actions: Actions;
  readonly fold?: Fold | undefined;
}

/** Keeps the actions of runs that were asked about a moment ago, so that following a long run reads each event once. */
@Injectable()
export class ActionsService {
  private readonly readings = new Map<string, Promise<Reading>>();

  constructor(private readonly backend: BackendService) {}

  async page(run: string, from: number): Promise<ActionsPage> {
    const { head } = await this.backend.projector.whereabouts({ run });
    const { actions, fold } = await this.read(head.stream);
    const changed = actions.changedFrom(from);
    // One event may change several actions, and those stay on one page.
    const upTo = changed[PAGE_ITEMS_MAX - 1]?.lastSeq ?? Math.max(from - 1, fold?.last.seq ?? 0);
    const page = changed.filter(({ lastSeq }) => lastSeq <= upTo);
    return { actions: page, next: upTo + 1, more: page.length < changed.length };
  }

  private async read(runId: string): Promise<Reading> {
    const earlier = this.readings.get(runId) ?? Promise.resolve<Reading>({ actions: new Actions() });
    const reading = earlier.then(async ({ actions, fold }) => ({
      actions,
      fold: await foldRun(remoteJournal(this.backend), runId, fold, [actions]),
    }));
    const forget = () => this.readings.get(runId) === reading && this.readings.delete(runId);
    this.readings.delete(runId);
    const [oldest = ''] = this.readings.set(runId, reading).keys();
    if (this.readings.size > RUNS_KEPT) this.readings.delete(oldest);
    setTimeout(forget, KEPT_MS).unref();
    return reading.catch((error: unknown) => {
      forget();
      return explainDamage(error);
    });
  }
}
