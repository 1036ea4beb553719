import { readTextFile } from '#config/config-file';
import { outputsOf } from '#config/outputs';
import { readConfig } from '#config/read-config';
import type { Webhook } from '#domain/webhooks/webhook';
import type { Log } from '#platform/log';
import type { ServerOptions } from './server-options.js';

/** Gives a function that reads the config's webhooks again. While the file is missing or broken, the last ones stay. */
export function currentWebhooks({ config, configFile }: ServerOptions, log: Log): () => readonly Webhook[] {
  let { webhooks } = outputsOf(config);
  let lastText: string | undefined;
  return () => {
    try {
      const text = readTextFile(configFile);
      if (text === undefined || text === lastText) return webhooks;
      lastText = text;
      ({ webhooks } = outputsOf(readConfig(text, configFile, { isLocal: false })));
    } catch {
      // The error may quote a webhook's URL.
      log.warn('The config cannot be read, so the webhooks stay as they were. `belay doctor` says why.', {
        configFile,
      });
    }
    return webhooks;
  };
}
