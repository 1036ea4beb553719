import { once } from 'node:events';
import { NO_OUTPUTS } from '#contracts/config/outputs';
import { startLogging } from '#contracts/logging';
import { natsTransport } from '#contracts/transport/nats';
import { journalOf } from '../client/journal.js';
import { MAIN_SLOT } from '../data-folder.js';
import { checkNoOtherRunner } from '../launcher/check-nats.js';
import { lockOrFail } from '../launcher/lock.js';
import { logged } from '../launcher/logged.js';
import { configuredOutputs } from '../launcher/outputs.js';
import { freePort } from '../launcher/port.js';
import { nextSignal, type ServiceName } from '../launcher/server.js';
import { startService } from '../launcher/services.js';
import { printJson, tell } from '../output/print.js';
import type { Settings } from '../settings.js';

export interface ServiceOptions {
  readonly nats: string;
  readonly prefix: string;
  readonly port: number;
}

/** One service over NATS, whether started by hand, by a service manager or by `belay up`. */
export async function serveOne(
  settings: Settings,
  name: ServiceName,
  { nats, prefix, port }: ServiceOptions,
): Promise<void> {
  const { data, json } = settings;
  await startLogging('server');
  const journal = await journalOf(settings);
  const token = data.prepare();
  const underUp = process.send !== undefined;
  // Under `belay up` the lock and the address are its own, so that they outlast a restart of the gateway.
  const ownsAddress = name === 'gateway' && !underUp;
  if (ownsAddress) lockOrFail(data, MAIN_SLOT);
  if (underUp && !process.connected) return;
  const orphaned = once(process, 'disconnect');
  if (name === 'runner' && !underUp) await checkNoOtherRunner({ url: nats, prefix });
  const transport = natsTransport({ url: nats, prefix }, name);
  const starting = startService[name]({
    data,
    transport,
    journal,
    outputs: name === 'projector' ? await configuredOutputs(settings) : NO_OUTPUTS,
    slot: MAIN_SLOT,
    port: name === 'gateway' ? await freePort(port) : 0,
  });
  const service = await Promise.race([
    starting.then((started) => logged(name, started)),
    orphaned.then(() => undefined),
  ]);
  if (!service) return;

  const signalled = nextSignal();
  const url = 'url' in service ? String(service.url) : undefined;
  const address = ownsAddress && url !== undefined ? data.announce({ slot: MAIN_SLOT, url, journal }) : undefined;
  if (name === 'supervisor' && !underUp)
    (await import('../launcher/retention.js')).keepRecordingsWithinLimits(settings, journal);
  if (underUp) process.send?.('ready');
  else if (json) printJson({ service: name, ...(url !== undefined && { url, token }) });
  else tell(`The ${name} is ready${url === undefined ? '' : ` at ${url}`}.`);

  await Promise.race([signalled, orphaned]);
  if (address) data.withdraw(address);
  await service.stop();
}
