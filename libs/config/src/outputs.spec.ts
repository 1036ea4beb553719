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

it('says that OTLP has no effect', () => {
  expect(read({ telemetry: { enabled: true, otlp: { enabled: true } } }).notices).toEqual([
    expect.stringMatching(/no effect.*telemetry\.otlp/),
  ]);
});
