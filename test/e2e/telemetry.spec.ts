import { useInstallation } from '../support/belay.js';
import { Collector } from '../support/collector.js';

const user = useInstallation({ shared: true });
const policies = { rules: [{ name: 'yes', match: { kinds: ['confirm'] }, action: 'deny' }] };
const SCRIPT = 'read -r -p "Use $MY_TOKEN? [y/N] "; exit 3';
let collector;
beforeEach(async () => (collector = await new Collector().listen()));
afterEach(() => collector.close());

function job(telemetry) {
  const args = ['run', '--json', ...user.config({ telemetry, policies }), '--', 'bash', '-c', SCRIPT];
  return user.belay(args, { env: { ...user.env, MY_TOKEN: 'known-hush-value' } });
}

it("sends a short job's trace and metrics before it exits", async () => {
  const telemetry = {
    ...collector.telemetry({ headers: { 'X-Scope-OrgID': 'pay' }, subjects: true }),
    service_name: 'ci',
  };
  const [{ runId }] = (await job(telemetry)).items;
  const spans = collector.spans(runId);
  expect(spans).toMatchObject([
    { name: 'wait confirm', parentSpanId: spans[1].spanId, attributes: { 'belay.decision': 'deny' } },
    { name: 'action confirm', parentSpanId: spans[2].spanId, attributes: { 'belay.rule': 'yes' } },
    { name: 'agent bash', parentSpanId: spans[3].spanId, status: { code: 2 }, attributes: { 'process.exit.code': 3 } },
    { name: 'run', resource: { 'service.name': 'ci', 'deployment.environment.name': 'production' } },
  ]);
  expect(spans.map(({ traceId }) => traceId).join()).toMatch(/^([\da-f]{32})(,\1){3}$/);
  const times = (await user.events(runId)).map(({ at }) => `${Date.parse(at)}000000`);
  expect(spans[3]).toMatchObject({ startTimeUnixNano: times[0], endTimeUnixNano: times.at(-1) });

  expect(collector.metric('belay_decisions_total')).toMatchObject({
    isMonotonic: true,
    aggregationTemporality: 2,
    points: [{ asDouble: 1, attributes: { decision: 'deny', rule: 'yes' } }],
  });
  const [{ count, bucketCounts, explicitBounds }] = collector.metric('belay_decision_duration_seconds').points;
  expect([count, bucketCounts.reduce((sum, each) => sum + each), bucketCounts.length]).toEqual([
    1,
    1,
    explicitBounds.length + 1,
  ]);
  expect(collector.metric('belay_sessions_active').points).toMatchObject([{ asDouble: 0 }]);
  expect(collector.requests.map(({ headers }) => headers['x-scope-orgid'])).toEqual(['pay', 'pay']);
  const sent = collector.requests.map(({ body }) => body).join();
  expect([sent.includes('Use [REDACTED]?'), sent.includes('hush')]).toEqual([true, false]);
});

it('ends a job as usual, with a warning, when its collector never answers', async () => {
  collector.respond = () => undefined;
  const { code, stderr } = await job(collector.telemetry({ timeout: '10m' }));
  expect([code, stderr]).toEqual([3, expect.stringContaining('Sending the last telemetry failed')]);
});

it('sends no command or question under a config that does not ask for them', async () => {
  const [{ runId }] = (await job(collector.telemetry())).items;
  expect(collector.spans(runId)).toHaveLength(4);
  expect(collector.requests.map(({ body }) => body).join()).not.toMatch(/y\/N|Use |read -r/);
});
