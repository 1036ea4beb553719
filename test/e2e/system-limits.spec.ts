import { useInstallation } from '../support/belay.js';
import { attach, launch } from '../support/gateway.js';

const user = useInstallation();

/** Runs a command to its end with a file system of its own mounted, which no other process sees. */
async function withTmpfs(folder, size, args) {
  const script = `mkdir -p ${folder} && mount -t tmpfs -o size=${size},mode=700 none ${folder} && { cat /dev/zero > ${folder}/ballast 2> /dev/null; exec "$@"; }`;
  const command = user.spawn(args, { wrapper: ['unshare', '--map-root-user', '--mount', 'sh', '-c', script, 'sh'] });
  await new Promise((resolve) => command.child.once('close', resolve));
  return command.stdout + command.stderr;
}

it('a screen that draws to more than a NATS message holds reaches a new viewer whole', async () => {
  const server = await user.up(['--split']);
  const cell = String.raw`printf "\033[38;2;%d;%d;200;48;2;200;%d;%dmx", c + 100, r % 256, r % 256, c + 100`;
  const draw = `awk 'BEGIN { for (r = 0; r < 1000; r++) { for (c = 0; c < 119; c++) ${cell}; print "\\033[m" } }'`;
  const agent = await launch(user, `${draw}; read -p "Drawn? [y/N] "`);
  await user.prompt(agent.runId);
  const viewer = await attach(server, server.token, agent);
  const { base64 } = await viewer.hears(({ redrawn }) => redrawn);
  viewer.socket.close();
  expect(base64.length).toBeGreaterThan(2 ** 20);
  expect(atob(base64).slice(-200)).toContain('Drawn? [y/N]');
});

it('doctor and a launch say what a system without /proc cannot do', async () => {
  expect(await withTmpfs('/proc', '4k', ['doctor'])).toMatch(/warning +system: This system has no \/proc/);
  const config = user.config({ policies: { rules: [{ name: 'go', match: { questions: ['Go*'] }, action: 'allow' }] } });
  const run = ['run', ...config, '--prompt-timeout', '1s', '--', 'bash', '-c', 'read -p "Go? [y/N] " a; echo $a > got'];
  expect(await withTmpfs('/proc', '4k', run)).toContain('This system has no /proc');
  expect(user.file('got')).not.toBe('y\n');
});

it('a full disk is called that', async () => {
  const said = await withTmpfs(user.data, '4k', ['up', '--port', '0']);
  expect(said).toMatch(/cannot be used: the disk .*is full/);
  expect(said).not.toContain('ENOSPC');
});

it('a config that is too large to send is named when it is checked, and when a launch is refused', async () => {
  const config = user.config(`${`# ${'x'.repeat(97)}\n`.repeat(7_000)}policies: {}`);
  const [check, run] = await Promise.all([
    user.belay(['policy', 'check', 'ls', ...config]),
    user.belay(['run', ...config, '--', 'true']),
  ]);
  expect(check.stderr).toContain(`${config[1]} takes 691 KiB of the 512 KiB`);
  expect(run.stderr).toContain(
    `request_too_large: A request may be at most 512 KiB. The largest part of this one is ${config[1]}`,
  );
});

it('--split says why its own NATS server cannot keep the journal', async () => {
  const { code, stderr } = await user.belay(['up', '--split', ...user.config({ journal: 'jetstream' })]);
  expect([code, stderr]).toEqual([2, expect.stringMatching(/--split starts stores nothing.*--nats/)]);
});
