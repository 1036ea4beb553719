import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { isAlive, until, useInstallation } from '../support/belay.js';
import { addToken } from '../support/gateway.js';
import { inTerminal } from '../support/terminal.js';

const ASK = 'read -r -p "Go? [y/N] "';
const FILES = ['--export', 'run.belay', '--summary', 'summary.md'];

const job = useInstallation();
const run = (script, flags = [], options = {}) => job.belay(['run', ...flags, '--', 'bash', '-c', script], options);
const verified = async () => (await job.json('verify', 'run.belay')).items[0];
const SEALED = { ok: true, sealedBy: expect.any(String), recordings: 1 };

it('logs plain, redacted lines, passes on the exit code, and leaves its export and an appended summary', async () => {
  job.write('summary.md', 'An earlier step');
  job.write('question', 'Run ``` </details> <img src=x> @all [a](b) | now? [y/N] ');
  const script = String.raw`
    printf '\e[31mred\e[0m\ta  \n 10%%\r100%%\n'
    printf '%s\e[1m%s\e[0m and %s\n' "$HALF" "-horse" in-the-config
    read -r -p "$(cat question)"; echo end; exit 3`;
  const rules = [{ name: 'all', match: { questions: ['Run*'] }, action: 'allow' }];
  const flags = [...FILES, '--name', '`<b>`', ...job.config({ secrets: ['in-the-config'], policies: { rules } })];
  const env = { ...job.env, HALF: 'correct', API_TOKEN: 'correct-horse' };
  const { code, stdout } = await run(script, flags, { env });
  expect(code).toBe(3);
  expect(stdout).toBe(`red\ta  \n100%\n[REDACTED] and [REDACTED]\n${job.file('question')}y\nend\n`);

  const report = await verified();
  expect(report).toMatchObject(SEALED);
  const summary = job.file('summary.md');
  expect(summary).toMatch(/^An earlier step\n### Belay run \w{8}\n\n\*\*Failed\*\* with exit code 3\. The run ended/);
  expect(summary).toContain('| The policy | 1 | 0 | 0 |');
  expect(summary).toContain(`${report.head.seq}:${report.head.hash}`);
  expect(summary).toContain('<img src=x> @all');
  expect(summary).not.toContain('in-the-config');
  const outsideCode = summary.replace(/^(`{3,})text\n[^]*?\n\1$/m, '').replaceAll(/(?<!`)(`+) .*? \1(?!`)/g, '');
  expect(outsideCode.match(/<[^>]*>|@|\]\(/g)).toEqual(['<details>', '<summary>', '</summary>', '</details>']);
});

it('shows its question and where to answer it, and leaves both files when it is cancelled', async () => {
  const started = job.spawn(['run', ...FILES, '--', 'bash', '-c', `echo $$ > pid; ${ASK}`]);
  await until('the link', () => /http:\/\/127\.0\.0\.1:\d+\/#\/prompts\/\w{8}-\w+ /.test(started.stderr));
  await until('the question', () => started.stdout === 'Go? [y/N] ');
  started.child.kill('SIGINT');
  expect(await started.exited).toBe(130);
  expect(isAlive(Number(job.file('pid')))).toBe(false);
  expect(await verified()).toMatchObject(SEALED);
  expect(job.file('summary.md')).toContain('**Cancelled** by SIGINT. The run ended');
});

it('hides a credential that is echoed, and not the line after one that is not', async () => {
  const script = 'read -r -s -p "Password: "; printf "\\nwelcome back\\n"; read -r -p "API token: "';
  const started = job.spawn(['run', '--', 'bash', '-c', script]);
  const closed = once(started.child, 'close');
  for (const [at, label] of ['Password:', 'API token:'].entries()) {
    await until(label, () => started.stdout.includes(label));
    const id = await until('its id', () => [...started.stderr.matchAll(/belay answer (\S+)/g)][at]?.[1]);
    await job.json('answer', id, 'hunter22');
  }
  await closed;
  expect(started.stdout).toBe('Password: \nwelcome back\nAPI token: [REDACTED]\n');
});

it('says in the summary why it failed', async () => {
  expect((await run(ASK, [...FILES, '--prompt-timeout', '100ms'])).code).toBe(1);
  expect(await verified()).toMatchObject(SEALED);
  expect((await run('true', [...FILES, ...job.config('agents: 7')])).code).toBe(2);
  expect(job.file('summary.md')).toMatch(/\*\*Failed:\*\* `+ prompt_timeout: [^]*not started[^]*config_invalid/);
});

it('refuses a file that cannot be written before it starts, and fails if one goes wrong later', async () => {
  const bad = [
    ['--export', 'no/such/folder'],
    ['--summary', '.'],
    ['--export', 'same', '--summary', './same'],
    ['--export', 'run.belay', '--detach'],
  ];
  const refused = await Promise.all(bad.map((flags) => run('touch ran', flags)));
  expect([...refused.map(({ code }) => code), job.file('ran')]).toEqual([2, 2, 2, 2, undefined]);
  mkdirSync(join(job.cwd, 'out'));
  const { code, stderr } = await run('rmdir out', ['--export', 'out/run.belay', '--summary', 'summary.md']);
  expect([code, stderr]).toEqual([1, expect.stringContaining('out/run.belay was not written')]);
  expect(job.file('summary.md')).toContain('**Exit code 0.**');
});

it('leaves its files from a terminal too, whose server goes with the run', async () => {
  expect(await inTerminal(job, ['run', ...FILES, '--', 'echo', 'hello']).exited).toBe(0);
  expect(await verified()).toMatchObject(SEALED);
});

describe('over --url', () => {
  const server = useInstallation({ shared: true });
  let env;
  beforeAll(async () => {
    const { url } = await server.up(server.config({ gateway: { url: 'https://belay.example' } }));
    env = { BELAY_URL: url, BELAY_TOKEN: await addToken(server, 'ci', 'operator', true) };
  });

  it("links to the server's public address, ends its agent on a hang-up, and fetches its files", async () => {
    const started = job.spawn(['run', ...FILES, '--', 'bash', '-c', `echo $$ > pid; ${ASK}`], { env });
    const id = await until('the link', () => /https:\/\/belay\.example\/#\/prompts\/(\S+)/.exec(started.stderr)?.[1]);
    expect((await server.api('/api/prompts')).map((prompt) => prompt.id)).toEqual([id]);
    expect(started.stderr).not.toContain('is on runner');
    started.child.kill('SIGHUP');
    expect(await started.exited).toBe(129);
    expect(isAlive(Number(job.file('pid')))).toBe(false);
    expect(await verified()).toMatchObject(SEALED);
    expect(job.file('summary.md')).toContain('Run started by ci');
  });

  const elsewhere = ['unshare', '-ru', 'sh', '-c', 'hostname elsewhere && exec "$@"', 'sh'];
  const canRename = spawnSync(elsewhere[0], [...elsewhere.slice(1), 'true']).status === 0;

  (canRename ? it : it.skip)('says which runner took the run when that is on another machine', async () => {
    const started = job.spawn(['run', '--', 'true'], { env, wrapper: elsewhere });
    expect(await started.exited).toBe(0);
    expect(started.stderr).toMatch(/Run \w{8} is on runner main/);
  });
});
