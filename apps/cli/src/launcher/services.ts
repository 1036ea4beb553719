import { setTimeout as sleep } from 'node:timers/promises';
import type { Outputs } from '#contracts/config/outputs';
import { errorCode, serviceLog } from '#contracts/system';
import type { RunningService } from '#contracts/transport/microservice';
import type { Transport } from '#contracts/transport/transport';
import type { JournalReader } from '#journal';
import { openJournal, openJournalReader } from '#journal/open';
import type { RunningGateway } from '../../../gateway/src/index.js';
import type { DataFolder } from '../data-folder.js';
import { sealKeyOf } from '../seal-key.js';
import { lockOrFail } from './lock.js';

const JOURNAL_POLL_MS = 100;

export interface Placement {
  readonly data: DataFolder;
  readonly transport: Transport;
  /** Also the id of the slot's runner. */
  readonly slot: string;
  readonly port: number;
  readonly journal: string;
  /** For the projector. */
  readonly outputs: Outputs;
}

function common(service: string, { transport, slot }: Placement) {
  return { transport, runnerId: slot, log: serviceLog(service) };
}

function closing(service: RunningService, close: () => void | Promise<void>): RunningService {
  return { stop: () => service.stop().then(close) };
}

/** Each service with what it needs from the data folder. Each is loaded only by a process that runs it. */
export const startService = {
  async runner(placement: Placement): Promise<RunningService> {
    const { data, slot } = placement;
    // Two runners of one id would each take the other's runs for lost.
    const unlock = lockOrFail(data, `${slot}-runner`);
    const { startRunner } = await import('../../../runner/src/index.js');
    return closing(
      await startRunner({
        ...common('runner', placement),
        folder: data.runnerFolder,
        recordingsFolder: data.recordingsFolder,
      }),
      unlock,
    );
  },

  async supervisor(placement: Placement): Promise<RunningService> {
    const journal = await openJournal(placement.journal);
    const sealKey = sealKeyOf(placement.data);
    const { startSupervisor } = await import('../../../supervisor/src/index.js');
    return closing(await startSupervisor({ ...common('supervisor', placement), journal, sealKey }), () =>
      journal.close(),
    );
  },

  async projector(placement: Placement): Promise<RunningService> {
    const { startProjector } = await import('../../../projector/src/index.js');
    const journal = await openOnceCreated(placement.journal);
    const { data, slot, outputs } = placement;
    const projector = await startProjector({
      ...common('projector', placement),
      journal,
      outputs,
      claimsFolder: data.claimsFolder(slot),
      localUrl: () => data.servers().find((server) => server.slot === slot)?.url,
    });
    return closing(projector, () => journal.close());
  },

  async gateway(placement: Placement): Promise<RunningGateway> {
    const { startGateway } = await import('../../../gateway/src/index.js');
    return startGateway({ ...common('gateway', placement), token: placement.data.prepare(), port: placement.port });
  },
};

/** Only the supervisor creates the journal, and it may start after the projector. */
async function openOnceCreated(where: string): Promise<JournalReader> {
  for (;;) {
    try {
      return await openJournalReader(where);
    } catch (error) {
      if (errorCode(error) !== 'journal_missing') throw error;
      await sleep(JOURNAL_POLL_MS);
    }
  }
}
