import { z } from 'zod';
import { ntfyAddress } from '#domain/webhooks/message';
import { OPTIONAL_KINDS, SEVERITIES, WEBHOOK_FORMATS } from '#domain/webhooks/webhook';
import { count, duration, verbatim } from './values.js';

const severity = z.enum(SEVERITIES);
const headers = z.record(z.string(), verbatim);
const trimmed = verbatim.trim();

const isWebAddress = (url = ''): boolean => /^https?:\/\/[^/]/i.test(url) && URL.canParse(url);
const WEB_ADDRESS = 'must be an http or https URL';
const POSITIVE = 'must be longer than 0';

const ANSWER_WITHIN_MS_MAX = 3_600_000;
const NTFY_TOPIC = /^[\w-]{1,64}$/;
const SECRET = /^(?:whsec_[A-Za-z\d+/]{2,}={0,2}$|(?!whsec_).)/;
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const HEADER_VALUE = /^[\t -~]*$/;

const requirements =
  (context: z.RefinementCtx) =>
  (holds: boolean, message: string, ...path: (string | number)[]) => {
    if (!holds) context.addIssue({ code: 'custom', message, path });
  };

// A block that is switched off may hold placeholders, so only the types of its values are checked.

export const notifications = z
  .strictObject({
    enabled: z.boolean(),
    bell: z.boolean(),
    desktop: z.boolean(),
    min_severity: severity,
    webhooks: z.array(
      z
        .strictObject({
          name: trimmed.describe('Stands for it in logs, which never hold its URL.'),
          url: trimmed.describe("For ntfy, the topic's URL."),
          format: z.enum(WEBHOOK_FORMATS),
          secret: trimmed.describe('Signs a generic webhook, as Standard Webhooks describes.'),
          min_severity: severity,
          also: z.array(z.enum(OPTIONAL_KINDS)).describe('Notices to send besides those that need someone.'),
          answers: z.boolean().describe('Lets whoever reads a notice allow or deny its prompt, with no token.'),
          answer_within: duration.describe('How long a notice can answer. 10m unless set, and at most 1h.'),
          timeout: duration,
          headers,
        })
        .partial(),
    ),
  })
  .partial()
  .superRefine(({ enabled = true, webhooks = [] }, context) => {
    const need = requirements(context);
    if (!enabled) return;
    for (const [
      at,
      { url = '', format = 'generic', secret, timeout, answer_within = 1, headers = {} },
    ] of webhooks.entries()) {
      need(isWebAddress(url), WEB_ADDRESS, 'webhooks', at, 'url');
      need(timeout !== 0, POSITIVE, 'webhooks', at, 'timeout');
      const isShort = answer_within > 0 && answer_within <= ANSWER_WITHIN_MS_MAX;
      need(isShort, `${POSITIVE}, and at most 1h`, 'webhooks', at, 'answer_within');
      if (format === 'ntfy' && isWebAddress(url))
        need(NTFY_TOPIC.test(ntfyAddress(url).topic), 'must end with the topic', 'webhooks', at, 'url');
      if (secret !== undefined) {
        need(format === 'generic', 'signs only the generic format', 'webhooks', at, 'secret');
        need(SECRET.test(secret), 'must be text, or whsec_ and then base64', 'webhooks', at, 'secret');
      }
      for (const [name, value] of Object.entries(headers)) {
        need(HEADER_NAME.test(name), 'is not a valid HTTP header name', 'webhooks', at, 'headers', name);
        need(HEADER_VALUE.test(value), 'must be one line of ASCII', 'webhooks', at, 'headers', name);
      }
    }
  });

export const telemetry = z
  .strictObject({
    enabled: z.boolean(),
    service_name: trimmed,
    environment: trimmed,
    prometheus: z.strictObject({ enabled: z.boolean(), address: trimmed, path: trimmed }).partial(),
    otlp: z
      .strictObject({
        enabled: z.boolean(),
        endpoint: trimmed,
        traces: z.boolean(),
        traces_endpoint: trimmed,
        subjects: z.boolean(),
        headers,
        export_interval: duration,
        timeout: duration,
      })
      .partial(),
  })
  .partial()
  .superRefine(({ enabled, service_name, prometheus = {}, otlp = {} }, context) => {
    if (!enabled) return;
    const need = requirements(context);
    need(service_name !== '', 'may not be blank', 'service_name');
    if (prometheus.enabled !== false) {
      const port = /^\S*:(\d+)$/.exec(prometheus.address || ':0')?.[1];
      need(Number(port) <= 65_535, 'must be host:port', 'prometheus', 'address');
      need(!prometheus.path || prometheus.path.startsWith('/'), 'must start with /', 'prometheus', 'path');
    }
    if (otlp.enabled) {
      for (const key of ['endpoint', 'traces_endpoint'] as const)
        need(otlp[key] === undefined || isWebAddress(otlp[key]), WEB_ADDRESS, 'otlp', key);
      need(otlp.export_interval !== 0, POSITIVE, 'otlp', 'export_interval');
      need(otlp.timeout !== 0, POSITIVE, 'otlp', 'timeout');
    }
  });

export const recording = z
  .strictObject({
    enabled: z.boolean(),
    path: trimmed,
    changes: z
      .boolean()
      .describe('Keep what agents change in a git repository, for `belay diff`. The default is `enabled`.'),
    record_input: z.boolean(),
    redact: z.boolean(),
    max_file_size_mb: count.min(1),
    max_total_size_mb: count.min(1),
    max_recordings: count.min(1).max(10_000),
    retention_days: count.max(3_650),
  })
  .partial()
  .superRefine(({ max_file_size_mb = 0, max_total_size_mb = 512 }, context) => {
    const need = requirements(context);
    need(max_total_size_mb >= max_file_size_mb, 'must be at least `max_file_size_mb`', 'max_total_size_mb');
  });
