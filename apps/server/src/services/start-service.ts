import { writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Cluster } from '#messaging/cluster/cluster';
import { outputsOf } from '#config/outputs';
import { inboxPrefix } from '#contracts/subjects';
import { errorCode } from '#platform/errors';
import { serviceLog } from '#platform/log';
import type { RunningService } from '#messaging/rpc/microservice';
import type { Transport } from '#messaging/transport/transport';
import type { JournalReader } from '#journal';
import { isJournalUrl, openJournal, openJournalReader } from '#journal/open';
import type { RunningGateway } from '../../../gateway/src/index.js';
import { expectedSealOf, sealKeyOf } from '#archive/seal-key';
import { readCertificate } from './gateway-certificate.js';
import { lockOrFail } from '#platform/lock';
import type { ServiceName } from '../serving/server.js';
import type { Setup } from './server-options.js';
import type { ReadinessCheck } from '../health/readiness-probe.js';

const JOURNAL_POLL_MS = 100;

export interface Placement extends Setup {
  readonly transport: Transport;
  readonly runnerId: string;
  readonly labels?: readonly string[] | undefined;
  readonly capacity?: number | undefined;
  readonly port: number;
  /** A service in a process of its own adds here what it cannot work without. */
  readonly needs?: ReadinessCheck[];
}

function common(service: ServiceName, { transport, runnerId }: Placement) {
  return { transport, runnerId, log: serviceLog(service) };
}

function closing<Service extends RunningService>(service: Service, close: () => unknown): Service {
  return {
    ...service,
    async stop() {
      await service.stop();
      await close();
    },
  };
}

/** Each service with what it needs from the data folder. Each is loaded only by a process that runs it. */
export const startService = {
  async runner(placement: Placement): Promise<RunningService> {
    const { data, runnerId, labels = [], capacity = null } = placement;
    // Two runners of one id would each take the other's runs for lost.
    const unlock = lockOrFail(data, `${runnerId}-runner`);
    const { startRunner } = await import('../../../runner/src/index.js');
    const runner = await startRunner({ ...common('runner', placement), labels, capacity, places: data });
    (await import('../retention/expire-recordings.js')).keepRecordingsWithinLimits(placement, () => runner.runIds());
    return closing(runner, unlock);
  },

  async supervisor(placement: Placement): Promise<RunningService> {
    const cluster = await clusterOf('supervisor', placement);
    const journal = await openJournal(journalFor('supervisor', placement));
    placement.needs?.push(needOf(journal));
    const sealKey = sealKeyOf(placement.data);
    const { startSupervisor } = await import('../../../supervisor/src/index.js');
    const supervisor = await startSupervisor({ ...common('supervisor', placement), journal, sealKey, cluster });
    return closing(supervisor, () => Promise.all([journal.close(), cluster?.close()]));
  },

  async projector(placement: Placement): Promise<RunningService> {
    const { startProjector } = await import('../../../projector/src/index.js');
    const journal = await openOnceCreated(journalFor('projector', placement));
    placement.needs?.push(needOf(journal));
    const cluster = await clusterOf('projector', placement);
    const { data, runnerId, config } = placement;
    const projector = await startProjector({
      ...common('projector', placement),
      journal,
      cluster,
      outputs: outputsOf(config),
      claimsFolder: data.claimsFolder(runnerId),
      localUrl: () => data.servers().find(({ slot }) => slot === runnerId)?.url,
    });
    return closing(projector, () => Promise.all([journal.close(), cluster?.close()]));
  },

  async gateway(placement: Placement): Promise<RunningGateway> {
    const { data, port, configFile, config } = placement;
    const token = data.prepare();
    const tls = readCertificate(config.gateway);
    if (tls) writeFileSync(data.certificateFile, tls.cert, { mode: 0o600 });
    const cluster = await clusterOf('gateway', placement);
    const namedTokens = cluster
      ? (await import('#messaging/cluster/kv-document')).kvDocument(await cluster.bucket('tokens'))
      : (await import('../tokens/tokens-file.js')).tokensFile(data);
    placement.needs?.push({ what: 'the named tokens', use: () => namedTokens.read() });
    const groundwork = async () =>
      (await import('../health/infrastructure-report.js')).inspectInfrastructure(
        journalFor('gateway', placement),
        placement.transport.nats,
        tls?.cert,
      );
    const sealKey = () => expectedSealOf(data);
    // A key that cannot be read is reported now, and not at the first `verify`.
    if (data.handedFile('seal.pub')) sealKey();
    const { startGateway } = await import('../../../gateway/src/index.js');
    const options = { ...common('gateway', placement), token, namedTokens, port, configFile, config, tls, sealKey };
    return closing(await startGateway({ ...options, groundwork }), () => cluster?.close());
  },
};

/** Asking for a run that is not there still takes an answer from the store, and costs it next to nothing. */
function needOf(journal: JournalReader): ReadinessCheck {
  return { what: 'the journal', use: () => journal.read('readiness', 1, 1) };
}

/** Services form a cluster when any machine can reach their journal, and their NATS has a store for what they share. */
async function clusterOf(
  service: ServiceName,
  { transport: { nats }, journal }: Placement,
): Promise<Cluster | undefined> {
  if (!nats || !isJournalUrl(journal)) return undefined;
  return (await import('#messaging/cluster/cluster')).Cluster.join(nats, service, serviceLog(service));
}

/** On the services' own NATS, the journal's replies go where only this service may listen. */
function journalFor(service: ServiceName, { transport: { nats }, journal }: Placement): string {
  if (journal !== nats?.url) return journal;
  return `${journal}${journal.includes('?') ? '&' : '?'}inbox=${inboxPrefix(nats.prefix, service)}`;
}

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
