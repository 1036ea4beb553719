import { explainDamage, foldRun } from '#archive/fold';
import type { Projection } from '#domain/projections/projection';
import { Refusal } from '#domain/refusals';
import type { Run } from '#domain/run/model/state';
import { remoteJournal } from '../history/remote-archive.js';
import type { BackendService } from '../shared/backend.service.js';

/** No view holds a run's policy, so it is read from the run's events. */
export async function readRun(
  backend: BackendService,
  runId: string,
  projections: readonly Projection[] = [],
): Promise<Run> {
  const fold = await foldRun(remoteJournal(backend), runId, undefined, projections).catch(explainDamage);
  if (!fold) throw new Refusal('run_unknown');
  return fold.run;
}
