import { outputsOf } from './outputs.js';
import { readConfig } from './read-config.js';

const read = (file) => readConfig(JSON.stringify(file), '/config.yaml');
const URL = 'https://hook.test/';

it("gives a webhook the higher of its own and the block's least severity", () => {
  const least = (min_severity, own) =>
    outputsOf(read({ notifications: { min_severity, webhooks: [{ url: URL, min_severity: own }] } })).webhooks[0]
      .minSeverity;
  expect([least(), least('critical', 'info'), least('info', 'info')]).toEqual(['warning', 'critical', 'info']);
});

it.each([
  [{ format: 'ntfy' }, 'url must end with the topic'],
  [{ format: 'slack', secret: 'key' }, 'secret signs only the generic format'],
  [{ secret: 'whsec_not base64' }, 'secret must be text, or whsec_ and then base64'],
  [{ answers: true, answer_within: '2h' }, 'answer_within must be longer than 0, and at most 1h'],
  [{ secret: ' ' }, 'secret must be text'],
  [{ headers: { 'X Team': 'a' } }, 'is not a valid HTTP header name'],
  [{ headers: { 'X-Team': 'a\r\nX-Other: b' } }, 'must be one line of ASCII'],
])('refuses a webhook with %j', (fields, problem) => {
  expect(() => read({ notifications: { webhooks: [{ url: URL, ...fields }] } })).toThrow(problem);
});

it.each([
  [{ prometheus: { enabled: true } }, undefined],
  [{ enabled: true, prometheus: { enabled: false } }, undefined],
  [{ enabled: true }, { host: '127.0.0.1', port: 9090, path: '/metrics' }],
  [
    { enabled: true, prometheus: { address: ':91', path: '/m' } },
    { host: undefined, port: 91, path: '/m' },
  ],
  [
    { enabled: true, prometheus: { address: '[::1]:91' } },
    { host: '::1', port: 91, path: '/metrics' },
  ],
])('finds where to serve metrics in %j', (telemetry, address) => {
  expect(outputsOf(read({ telemetry })).scrapeAddress).toEqual(address);
});

const otlpOf = (otlp, enabled = true) => outputsOf(read({ telemetry: { enabled, otlp } })).otlp;

it.each([
  [{}, 'http://localhost:4318/v1/metrics', 'http://localhost:4318/v1/traces'],
  [{ endpoint: 'https://c.test' }, 'https://c.test/v1/metrics', 'https://c.test/v1/traces'],
  [
    { endpoint: 'http://c.test/otlp/v1/metrics?t=1' },
    'http://c.test/otlp/v1/metrics?t=1',
    'http://c.test/otlp/v1/traces?t=1',
  ],
  [{ endpoint: 'http://c.test/m', traces_endpoint: 'http://t.test/t' }, 'http://c.test/m', 'http://t.test/t'],
  [{ endpoint: 'http://c.test/m', traces: false }, 'http://c.test/m', undefined],
])('finds where to push metrics and traces in %j', (otlp, metricsUrl, tracesUrl) => {
  expect(otlpOf({ enabled: true, ...otlp })).toMatchObject({ metricsUrl, tracesUrl });
});

it('pushes nothing unless both switches are on', () => {
  expect([otlpOf({ enabled: true }, false), otlpOf({ endpoint: 'http://c.test' })]).toEqual([undefined, undefined]);
});
