import { readActions } from '#archive/actions';
import { storedRun } from '#archive/stored-run';
import { encodeEvent } from '#domain/run/model/envelope';
import { chain, GENESIS_HASH } from '#journal';
import { Scenario } from '../../../../libs/domain/test/scenario.js';
import { ActionsService } from './actions.service.js';

const CALLS = 2500;
const run = new Scenario();
for (let count = 0; count < CALLS; count++) {
  run.call(`other ${count}`);
  run.facts(run.fact('CallEnded', { actionId: run.promptId, outcome: 'succeeded', exitCode: 0 }));
}
const stamped = [...run.startEvents, ...run.events].map((event, index) =>
  encodeEvent(event, { runId: 'run00001', seq: index + 1, id: 'id', at: run.now }),
);
const events = chain({ seq: 0, hash: GENESIS_HASH }, stamped);
const head = { stream: 'run00001', seq: events.length, closedAtSeq: null };
const read = async (_runId, from) => events.slice(from - 1, from + 999);
const subjects = Array.from({ length: CALLS }, (_, count) => `other ${count}`);

it("pages a long run's actions, and reads each of its events once", async () => {
  let served = 0;
  const stored = async ({ runId, from }) => {
    const page = await read(runId, from);
    served += page.length;
    return page;
  };
  const service = new ActionsService({ projector: { whereabouts: async () => ({ head }), stored } });
  const pages = [await service.page('last', 1)];
  while (pages.at(-1).more) pages.push(await service.page('last', pages.at(-1).next));
  expect(pages.flatMap(({ actions }) => actions.map(({ subject }) => subject))).toEqual(subjects);
  expect([pages.length, served]).toEqual([3, events.length]);
});

it('lists the same as the archive streams', async () => {
  const batches = [];
  await readActions(storedRun({ read }, head, {}), {}, (batch) => void batches.push(batch));
  expect(batches.flat().map(({ subject }) => subject)).toEqual(subjects);
  expect(batches.at(-1).length).toBeLessThan(CALLS);
});
