import { setImmediate as letOthersRun } from 'node:timers/promises';
import type { Archive, RunFiles } from '#archive/archive';
import { storedRun } from '#archive/stored-run';
import type { Page } from '#contracts/messages/projector';
import type { RunnerHostApi } from '#contracts/messages/runner-host';
import type { LedgerEntry } from '#domain/run/model/ledger';
import type { BackendService } from '../shared/backend.service.js';

/** A run's events from a projector, and its files from its runner, each a message at a time. */
export async function remoteArchive(backend: BackendService, run: string): Promise<Archive> {
  const { head, runnerId } = await backend.projector.whereabouts({ run });
  return storedRun(remoteJournal(backend), head, filesOn(backend.host(runnerId), head.stream));
}

export function remoteJournal(backend: BackendService) {
  return {
    async read(runId: string, from: number) {
      // With all services in one process a page arrives without I/O, so reading a long run would block the supervisor.
      await letOthersRun();
      return backend.projector.stored({ runId, from });
    },
  };
}

function filesOn(host: RunnerHostApi, runId: string): RunFiles {
  return {
    async recording(name, start) {
      const first = await host.recording({ runId, name, from: start });
      if ('absent' in first) return first.absent;
      return (async function* () {
        let piece: Awaited<ReturnType<RunnerHostApi['recording']>> = first;
        for (let from = start; 'base64' in piece && piece.base64 !== '';) {
          const bytes = Buffer.from(piece.base64, 'base64');
          yield bytes;
          piece = await host.recording({ runId, name, from: (from += bytes.length) });
        }
      })();
    },

    async patch(name) {
      let [whole, read] = [Buffer.alloc(0), -1];
      while (whole.length > read) {
        const piece = await host.patch({ runId, name, from: (read = whole.length) });
        if ('absent' in piece) return undefined;
        whole = Buffer.concat([whole, Buffer.from(piece.base64, 'base64')]);
      }
      return whole;
    },

    async *ledger(deliveryId) {
      for (let from: number | null = 0; from !== null;) {
        const page: Page<LedgerEntry> = await host.ledger({ runId, deliveryId, from });
        yield* page.items;
        from = page.next;
      }
    },
  };
}
