import { once } from 'node:events';
import { startLogging } from '#platform/log-setup';
import { natsTransport } from '#messaging/transport/nats';
import { chosenJournal } from '../../../cli/src/client/journal.js';
import { type DataFolder, MAIN_SLOT } from '#platform/data-folder';
import { checkLogin, checkNoOtherRunner } from '../nats/check-nats.js';
import { type HealthAddress, serveHealth } from '../health/health-port.js';
import { lockOrFail } from '#platform/lock';
import { logged } from '../services/logged.js';
import { freePort } from '../process/free-port.js';
import { nextSignal, type ServiceName } from './server.js';
import { startService } from '../services/start-service.js';
import { type Setup, setupOf } from '../services/server-options.js';
import { type ReadinessCheck, ReadinessProbe } from '../health/readiness-probe.js';
import { printJson, tell } from '../../../cli/src/output/print.js';
import type { Settings } from '../../../cli/src/client/settings.js';

export interface ServiceOptions {
  readonly nats: string;
  readonly prefix: string;
  readonly port: number;
  readonly health: HealthAddress | undefined;
  readonly runnerId: string;
  readonly labels: readonly string[] | undefined;
  readonly capacity: number | undefined;
}

/** One service over NATS, whether started by hand, by a service manager or by `belay up`. */
export async function serveOne(
  settings: Settings,
  name: ServiceName,
  { nats, prefix, port, health, ...runner }: ServiceOptions,
): Promise<void> {
  const { data, json } = settings;
  if (name === 'runner') (await import('../process-hardening.js')).hardenProcess();
  await startLogging('server');
  const vitals = new ReadinessProbe(name, runner.runnerId);
  if (health) await serveHealth(health, () => vitals.problems());
  const underUp = process.send !== undefined;
  if (underUp && !process.connected) return;
  const orphaned = once(process, 'disconnect');
  const setup = underUp
    ? await Promise.race([setupFromUp(data), orphaned.then(() => undefined)])
    : await setupOf(settings, { inPassing: false });
  if (!setup) return;
  // The owner's token is not made where the agents' user could read it.
  const token = name === 'gateway' ? data.prepare() : undefined;
  data.create(() => undefined);
  // Under `belay up` the lock and the address are its own, so that they outlast a restart of the gateway.
  const ownsAddress = name === 'gateway' && !underUp;
  if (ownsAddress) lockOrFail(data, MAIN_SLOT);
  const journal = (ownsAddress ? await chosenJournal(settings) : undefined) ?? setup.journal;
  if (!underUp) await checkLogin({ url: nats, prefix });
  if (name === 'runner' && !underUp) await checkNoOtherRunner({ url: nats, prefix }, runner.runnerId);
  const transport = natsTransport({ url: nats, prefix }, name === 'runner' ? `runner.${runner.runnerId}` : name);
  const needs: ReadinessCheck[] = [];
  const starting = startService[name]({
    ...setup,
    ...runner,
    transport,
    needs,
    port: name === 'gateway' ? await freePort(port, setup.config.gateway.listen) : 0,
  });
  const service = await Promise.race([
    starting.then((started) => vitals.serve(transport, needs).then(() => logged(name, started))),
    orphaned.then(() => undefined),
  ]);
  if (!service) return;

  const signalled = nextSignal();
  const url = 'url' in service ? String(service.url) : undefined;
  const address = ownsAddress && url !== undefined ? data.announce({ slot: MAIN_SLOT, url, journal }) : undefined;
  if (underUp) process.send?.('ready');
  else if (json) printJson({ service: name, ...(url !== undefined && { url, token }) });
  else tell(`The ${name} is ready${url === undefined ? '' : ` at ${url}`}.`);

  await Promise.race([signalled, orphaned]);
  vitals.stopping();
  if (address) data.withdraw(address);
  await service.stop();
}

async function setupFromUp(data: DataFolder): Promise<Setup> {
  process.send?.('setup');
  const [handed] = (await once(process, 'message')) as [Omit<Setup, 'data'>];
  return { ...handed, data };
}
