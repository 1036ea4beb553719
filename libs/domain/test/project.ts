import { runProjections } from '#archive/fold';
import { pipe } from '../src/projections/projection.js';

/** Runs a projection over all that has happened in a scenario, and resolves to its outputs. */
export async function project({ startEvents, events }, projection) {
  const stamp = (index) => ({ runId: 'run00001', seq: index + 1, id: `e${index}`, at: '2026-03-01T10:00:00.000Z' });
  const page = [...startEvents, ...events].map((event, index) => ({ ...event, ...stamp(index) }));
  const outputs = [];
  await runProjections({ pages: [page], decode: (event) => event }, [pipe(projection, (each) => outputs.push(each))]);
  return outputs;
}
