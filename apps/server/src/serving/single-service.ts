import { once } from 'node:events';
import type { ServiceName } from '#contracts/service-names';
import { natsTransport } from '#messaging/transport/nats';
import type { NatsAddress } from '#messaging/transport/transport';
import { type DataFolder, MAIN_SLOT } from '#platform/data-folder';
import { lockOrFail } from '#platform/lock';
import { startLogging } from '#platform/log-setup';
import { type HealthAddress, serveHealth } from '../health/health-port.js';
import { type ReadinessCheck, ReadinessProbe } from '../health/readiness-probe.js';
import { checkLogin, checkNoOtherRunner } from '../nats/check-nats.js';
import { freePort } from '../process/free-port.js';
import type { ServerOptions } from '../services/server-options.js';
import { type ServiceContext, startService } from '../services/start-service.js';
import { nextSignal, publish } from './server.js';

export interface SingleServiceOptions extends Pick<
  ServiceContext,
  'data' | 'port' | 'runnerId' | 'labels' | 'capacity'
> {
  readonly nats: NatsAddress;
  readonly health: HealthAddress | undefined;
  /** Neither is called in a child of `belay up`, which gets its options from its parent and reports to it. */
  readonly readOptions: () => Promise<ServerOptions>;
  readonly onReady: (gateway: { url: string; token: string | undefined } | undefined) => void;
}

/** EX_TEMPFAIL, at which a service manager that restarts only after failures does so too. */
const EXIT_TO_RESTART = 75;

/** Runs one service over NATS until it is told to stop, whether a person, a service manager or `belay up` started it. */
export async function runSingleService(
  name: ServiceName,
  { data, nats, port, health, readOptions, onReady, ...runner }: SingleServiceOptions,
): Promise<void> {
  if (name === 'runner') (await import('../../../runner/src/offline.js')).hardenProcess();
  await startLogging('server');
  const probe = new ReadinessProbe(name, runner.runnerId);
  if (health) await serveHealth(health, () => probe.problems());
  const hasParent = process.send !== undefined;
  if (hasParent && !process.connected) return;
  const orphaned = once(process, 'disconnect').then(() => undefined);
  const options = await (hasParent ? Promise.race([optionsFromParent(data), orphaned]) : readOptions());
  if (!options) return;
  // Only the gateway makes the owner's token, which must not lie in a runner's folder, where agents could read it.
  const token = name === 'gateway' ? data.prepare() : undefined;
  data.ensureExists();
  // `belay up` holds the lock and the address itself, so that they outlast a restart of its gateway.
  const ownsAddress = name === 'gateway' && !hasParent;
  if (ownsAddress) lockOrFail(data, MAIN_SLOT);
  if (!hasParent) await checkLogin(nats);
  if (name === 'runner' && !hasParent) await checkNoOtherRunner(nats, runner.runnerId);
  const transport = natsTransport(nats, name === 'runner' ? `runner.${runner.runnerId}` : name);
  const readinessChecks: ReadinessCheck[] = [];
  const starting: Promise<Awaited<ReturnType<(typeof startService)[ServiceName]>>> = startService[name]({
    ...options,
    ...runner,
    transport,
    readinessChecks,
    port: name === 'gateway' ? await freePort(port, options.config.gateway.listen) : 0,
  });
  const service = await Promise.race([
    starting.then((started) => probe.start(transport, readinessChecks).then(() => started)),
    orphaned,
  ]);
  if (!service) return;

  const signalled = nextSignal();
  const url = 'url' in service ? service.url : undefined;
  const journal = options.journalSetting ?? options.journal;
  const stop = () => service.stop();
  const published = ownsAddress && url ? publish(data, { url, stop }, { slot: MAIN_SLOT, journal }) : undefined;
  if (hasParent) process.send?.('ready');
  else onReady(url === undefined ? undefined : { url, token });

  // A parent that is gone without a word has crashed, and the next one will want the agents.
  const ending = (await Promise.race([signalled, orphaned])) ?? 'restart';
  probe.stopping();
  await (ending === 'restart' && 'handOver' in service ? service.handOver() : (published ?? service).stop());
  if (ending === 'restart') process.exitCode = EXIT_TO_RESTART;
}

async function optionsFromParent(data: DataFolder): Promise<ServerOptions> {
  process.send?.('setup');
  const [options] = (await once(process, 'message')) as [Omit<ServerOptions, 'data'>];
  return { ...options, data };
}
