import type { ServiceName } from '#contracts/service-names';
import type { SingleServiceOptions } from '../../../../server/src/index.js';
import { serverPart } from '../../client/server-part.js';
import type { Settings } from '../../client/settings.js';
import { printJson, printNotice } from '../../output/print.js';

type Flags = Omit<SingleServiceOptions, 'data' | 'readOptions' | 'onReady'>;

export async function runService(settings: Settings, name: ServiceName, flags: Flags): Promise<void> {
  const { runSingleService } = await serverPart('singleService');
  await runSingleService(name, {
    ...flags,
    data: settings.data,
    readOptions: async () => (await import('../../client/server-options.js')).serverOptionsOf(settings),
    onReady(gateway) {
      if (settings.json) printJson({ service: name, ...gateway });
      else printNotice(`The ${name} is ready${gateway ? ` at ${gateway.url}` : ''}.`);
    },
  });
}
