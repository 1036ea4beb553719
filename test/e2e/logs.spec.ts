import { SHAPES, useInstallation } from '../support/belay.js';
import { natsServerPath } from '../support/nats-server.js';

const SERVICES = ['gateway', 'projector', 'runner', 'supervisor'];
const user = useInstallation();
const linesOf = (stderr) => stderr.trim().split('\n');

it.each(SHAPES)('logs JSON lines with no token or typed text, $shape', async ({ flags }) => {
  const server = await user.up(flags, { env: { BELAY_LOG: 'debug', NATS_SERVER: natsServerPath() } });
  const runId = await user.script('read -r -s -p "Password: " answer');
  await user.api(`/api/prompts/${(await user.prompt(runId)).id}/answer`, { text: 'typed-by-a-person' });
  const closed = new Promise((resolve) => server.child.once('close', resolve));
  server.child.kill();
  await closed;

  const lines = linesOf(server.stderr).map((line) => JSON.parse(line));
  const whoSaid = (said) => lines.filter(({ msg }) => msg === said).map(({ service }) => service);
  expect([whoSaid('Started').sort(), whoSaid('Stopped').sort()]).toEqual([SERVICES, SERVICES]);
  expect(lines.find(({ msg }) => msg === 'DecisionMade')).toMatchObject({
    time: expect.stringMatching(/^\d{4}-.*Z$/),
    level: 'debug',
    service: 'projector',
    runId,
  });
  for (const secret of [server.token, 'typed-by-a-person']) expect(server.stderr).not.toContain(secret);
});

it("keeps a job's log clean, and speaks in words when asked for more", async () => {
  const stderrWith = async (env) => (await user.belay(['run', '--', 'true'], { env: { ...user.env, ...env } })).stderr;
  expect(await stderrWith({})).toBe('');
  expect(await stderrWith({ BELAY_LOG: 'info', BELAY_LOG_FORMAT: 'xml' })).toMatch(
    /^\S+Z warn belay: BELAY_LOG_FORMAT is ignored.*\n\S+Z info runner: Started\n/,
  );
});
