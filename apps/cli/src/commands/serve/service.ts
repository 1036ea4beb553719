import type { ServiceName } from '#contracts/service-names';
import { MAIN_RUNNER } from '#domain/ids';
import { parseAddress } from '#journal/jetstream/address';
import { describeError } from '#platform/errors';
import { Failure } from '#platform/failure';
import { serverPart } from '../../client/server-part.js';
import type { Settings } from '../../client/settings.js';
import { printJson, printNotice } from '../../output/print.js';

interface Flags {
  readonly nats?: string;
  readonly prefix: string;
  readonly port?: number;
  readonly healthPort?: number;
  readonly healthHost: string;
  readonly id?: string;
  readonly label?: string[];
  readonly capacity?: number;
}

export async function runService(settings: Settings, name: ServiceName, flags: Flags): Promise<void> {
  const { nats: named = settings.nats, prefix, port = 0, healthHost: host, healthPort } = flags;
  if (!named) throw new Failure('usage', `The ${name} needs a NATS server. Name it with --nats or --nats-file.`);
  const nats = natsUrl(named);
  const { runSingleService } = await serverPart('singleService');
  await runSingleService(name, {
    nats: { url: nats, prefix },
    port,
    health: healthPort === undefined ? undefined : { host, port: healthPort },
    runnerId: flags.id ?? MAIN_RUNNER,
    labels: flags.label,
    capacity: flags.capacity,
    data: settings.data,
    readOptions: async () => (await import('../../client/server-options.js')).serverOptionsOf({ ...settings, nats }),
    onReady(gateway) {
      if (settings.json) printJson({ service: name, ...gateway });
      else printNotice(`The ${name} is ready${gateway ? ` at ${gateway.url}` : ''}.`);
    },
  });
}

/** The error does not quote the URL, which may hold a password. */
export function natsUrl(text: string): string {
  const url = text.includes('://') ? text : `nats://${text}`;
  try {
    parseAddress(url);
    return url;
  } catch (error) {
    throw new Failure('usage', `--nats must look like nats://user:password@127.0.0.1:4222. ${describeError(error)}`);
  }
}
