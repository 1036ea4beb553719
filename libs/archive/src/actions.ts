import { Actions } from '#domain/projections/actions';
import { type ActionFilter, type ActionView, isListed } from '#domain/projections/views/action-view';
import { type Archive, foldArchive } from './archive.js';

/**
 * Hands a run's actions to `receive` in batches, oldest first, in bounded memory. One that stayed open while a thousand
 * others passed comes late.
 */
export async function readActions(
  archive: Archive,
  filter: ActionFilter,
  receive: (batch: ActionView[]) => void | Promise<void>,
): Promise<void> {
  const actions = new Actions();
  const pass = (views: ActionView[]) => receive(views.filter((view) => isListed(view, filter)));
  async function* events() {
    for await (const page of archive.events()) {
      yield page;
      await pass(actions.takeOld());
    }
  }
  await foldArchive({ runId: archive.runId, events }, [actions]);
  await pass(actions.all);
}
