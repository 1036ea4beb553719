import { outputsOf } from '#config/outputs';
import { describeAttempt, outcomeOf } from '#domain/webhooks/attempt';
import { testMessage } from '#domain/webhooks/message';
import { Failure } from '#platform/failure';
import { systemEntropy } from '#platform/system';
import { configOf } from '../../client/server-options.js';
import { serverPart } from '../../client/server-part.js';
import type { Settings } from '../../client/settings.js';
import { printList } from '../../output/table.js';

const NONE = 'No webhook is enabled. Add one under `notifications.webhooks` in the config.';

/** One try for each webhook, whatever its severity. Resolves to whether all of them accepted the notice. */
export async function testWebhooks(settings: Settings): Promise<boolean> {
  const { webhooks, publicUrl } = outputsOf(configOf(settings));
  if (webhooks.length === 0) throw new Failure('no_webhooks', NONE);
  const { post } = await (await serverPart('offlineProjector')).loadWebhookSender();
  const base = publicUrl ?? settings.data.servers()[0]?.url;
  const message = testMessage(systemEntropy.uuid(), new Date().toISOString(), base);
  const results = await Promise.all(
    webhooks.map(async (webhook) => {
      const attempt = await post(webhook, message);
      const { name, format } = webhook;
      return { webhook: name, format, outcome: outcomeOf(attempt), detail: describeAttempt(attempt) };
    }),
  );
  await printList(settings.json, results, NONE, {
    WEBHOOK: ({ webhook }) => webhook,
    FORMAT: ({ format }) => format,
    OUTCOME: ({ outcome }) => outcome,
    DETAIL: ({ detail }) => detail,
  });
  return results.every(({ outcome }) => outcome === 'sent');
}
