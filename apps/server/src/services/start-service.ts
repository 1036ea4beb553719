import { writeFileSync } from 'node:fs';
import { type Exported, noteCustody } from '#archive/custody';
import { expectedSealOf, sealKeyOf } from '#archive/seal-key';
import { outputsOf } from '#config/outputs';
import { recordingLimits } from '#config/recording-limits';
import type { ServiceName } from '#contracts/service-names';
import { inboxPrefix } from '#contracts/subjects';
import type { Journal, JournalReader } from '#journal';
import { isJournalUrl, openJournalReader } from '#journal/open';
import type { Cluster } from '#messaging/cluster/cluster';
import type { RunningService } from '#messaging/rpc/microservice';
import type { Transport } from '#messaging/transport/transport';
import { errorCode } from '#platform/errors';
import { lockOrFail } from '#platform/lock';
import { serviceLog } from '#platform/log';
import { retry } from '#platform/retry';
import type { RunningGateway } from '../../../gateway/src/index.js';
import type { RunningRunner } from '../../../runner/src/index.js';
import type { ReadinessCheck } from '../health/readiness-probe.js';
import { indexFileOf } from '../journal/index-file-of.js';
import { openForSupervisor } from '../journal/open-for-supervisor.js';
import { currentWebhooks } from './current-webhooks.js';
import { readCertificate } from './gateway-certificate.js';
import { withClientSecret } from './oidc-secret.js';
import { ownAddresses } from './own-addresses.js';
import type { ServerOptions } from './server-options.js';

const JOURNAL_WAIT = { what: 'opening the journal', forMs: Infinity, everyMs: 100 };

export interface ServiceContext extends ServerOptions {
  readonly transport: Transport;
  readonly runnerId: string;
  readonly labels?: readonly string[] | undefined;
  readonly capacity?: number | undefined;
  readonly port: number;
  /** The service adds a check for each store that it opens. */
  readonly readinessChecks?: ReadinessCheck[];
  /** Given to a gateway whose supervisor shares its process, and so sends no health reports. */
  readonly checkSupervisor?: () => Promise<unknown>;
}

function common(service: ServiceName, { transport, runnerId }: ServiceContext) {
  return { transport, runnerId, log: serviceLog(service) };
}

/** Logs the service's start and stop, and closes what it was given once it has stopped. */
function managed<Service extends RunningService>(name: ServiceName, service: Service, close: () => unknown): Service {
  const log = serviceLog(name);
  log.info('Started');
  return {
    ...service,
    async stop() {
      await service.stop();
      await close();
      log.info('Stopped');
    },
  };
}

/** Starts each service with its stores and files. A service's code is loaded only by a process that runs it. */
export const startService = {
  async runner(context: ServiceContext): Promise<RunningRunner> {
    const { data, config, journal, runnerId, labels = [], capacity = null } = context;
    // Two runners of one id would each take the other's runs for lost.
    const unlock = lockOrFail(data, `${runnerId}-runner`);
    const { startRunner } = await import('../../../runner/src/index.js');
    const runner = await startRunner({
      ...common('runner', context),
      labels,
      capacity,
      data,
      storedRecordingBytesMax: recordingLimits(config).storedFileBytes,
      takesSnapshots: config.recording?.changes ?? config.recording?.enabled ?? true,
      ownAddresses: () => ownAddresses(context, context.transport.nats),
    });
    const { keepRecordingsWithinLimits } = await import('../retention/expire-recordings.js');
    keepRecordingsWithinLimits(data.recordingsFolder, recordingLimits(config), journal, () => runner.runIds());
    return managed('runner', runner, unlock);
  },

  async supervisor(context: ServiceContext): Promise<RunningService> {
    const cluster = await clusterOf('supervisor', context);
    const journal = await openForSupervisor(context.data, context.journal, journalFor('supervisor', context));
    context.readinessChecks?.push(journalCheck(journal));
    const sealKey = sealKeyOf(context.data);
    const { startSupervisor } = await import('../../../supervisor/src/index.js');
    const projectRules = cluster
      ? await (await import('../documents/cluster-rules.js')).clusterRules(cluster)
      : (await import('../documents/document-file.js')).rememberedFile(context.data);
    const supervisor = await startSupervisor({
      ...common('supervisor', context),
      journal,
      projectRules,
      sealKey,
      cluster,
    });
    return managed('supervisor', supervisor, () => Promise.all([journal.close(), cluster?.close()]));
  },

  async projector(context: ServiceContext): Promise<RunningService> {
    const { startProjector } = await import('../../../projector/src/index.js');
    const journal = await openOnceCreated(journalFor('projector', context));
    context.readinessChecks?.push(journalCheck(journal));
    const cluster = await clusterOf('projector', context);
    const { data, runnerId, config } = context;
    const projector = await startProjector({
      ...common('projector', context),
      journal,
      cluster,
      outputs: outputsOf(config),
      webhooks: currentWebhooks(context, serviceLog('projector')),
      index: { journal: journalFor('projector', context), file: indexFileOf(data, context.journal) },
      claimsFolder: data.claimsFolder(runnerId),
      localUrl: () => data.servers().find(({ slot }) => slot === runnerId)?.url,
    });
    return managed('projector', projector, () => Promise.all([journal.close(), cluster?.close()]));
  },

  async gateway(context: ServiceContext): Promise<RunningGateway> {
    const { data, port, configFile, config, checkSupervisor } = context;
    const token = data.prepare();
    const tls = readCertificate(config.gateway);
    const oidc = withClientSecret(config.gateway);
    if (tls) writeFileSync(data.certificateFile, tls.cert, { mode: 0o600 });
    const cluster = await clusterOf('gateway', context);
    const namedTokens = cluster
      ? (await import('#messaging/cluster/kv-document')).kvDocument(await cluster.bucket('tokens'))
      : (await import('../documents/document-file.js')).tokensFile(data);
    context.readinessChecks?.push({ what: 'the named tokens', run: () => namedTokens.read() });
    const inspectInfrastructure = async () =>
      (await import('../health/infrastructure-report.js')).inspectInfrastructure(
        journalFor('gateway', context),
        context.transport.nats,
        tls?.cert,
      );
    const sealKey = () => expectedSealOf(data);
    const exported = (entry: Exported) => noteCustody(data, entry);
    // A key that cannot be read is reported now, and not at the first `verify`.
    if (data.suppliedFile('seal.pub')) sealKey();
    const { startGateway } = await import('../../../gateway/src/index.js');
    const options = { ...common('gateway', context), token, namedTokens, port, configFile, config, tls, sealKey };
    const { isOnDemand } = context;
    const gateway = await startGateway({
      ...options,
      isOnDemand,
      oidc,
      inspectInfrastructure,
      checkSupervisor,
      exported,
    });
    return managed('gateway', gateway, () => cluster?.close());
  },
};

/** Reads a run that does not exist, which proves that the store answers and costs it next to nothing. */
function journalCheck(journal: JournalReader & Pick<Journal, 'checkFiles'>): ReadinessCheck {
  return { what: 'the journal', run: () => journal.read('readiness', 1, 1).then(() => journal.checkFiles?.()) };
}

/** Services form a cluster when any machine can reach their journal, and their NATS has a store for what they share. */
async function clusterOf(
  service: ServiceName,
  { transport: { nats }, journal }: ServiceContext,
): Promise<Cluster | undefined> {
  if (!nats || !isJournalUrl(journal)) return undefined;
  return (await import('#messaging/cluster/cluster')).Cluster.join(nats, service, serviceLog(service));
}

/** If the journal is on the services' own NATS, its replies must go to the inbox that this service may subscribe to. */
function journalFor(service: ServiceName, { transport: { nats }, journal }: ServiceContext): string {
  if (journal !== nats?.url) return journal;
  return `${journal}${journal.includes('?') ? '&' : '?'}inbox=${inboxPrefix(nats.prefix, service)}`;
}

/** Only the supervisor creates the journal, and it may start after the projector. */
function openOnceCreated(where: string): Promise<JournalReader> {
  const retryIf = (error: unknown) => errorCode(error) === 'journal_missing';
  return retry(() => openJournalReader(where), { ...JOURNAL_WAIT, retryIf });
}
