import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { until, useInstallation } from '../support/belay.js';
import { fakeClaude } from '../support/fake-claude.js';
import { connectAs, serversOf } from '../support/mcp.js';
import { Project } from '../support/plans.js';

const user = useInstallation({ shared: true });
const ON = { mcp: { notes: true } };
const WRITING = { name: 'notes', match: { tools: ['mcp__belay__write_note'] }, action: 'allow' };
const clients = [];
beforeAll(() => user.up(['--split']));
afterEach(() => Promise.all(clients.splice(0).map((tools) => tools.close())));

const isUp = ({ coverage }) => coverage === 'actions';
const shown = async (name, ...flags) => (await user.json('notes', 'show', name, ...flags)).items[0].text;

async function launch(config) {
  const runId = await user.start(fakeClaude(user, [{ waitFor: 'never' }]), user.config(config));
  return { runId, agent: await user.agent(runId, isUp) };
}

async function session(config = ON) {
  const { runId, agent } = await launch(config);
  const tools = await connectAs(agent);
  clients.push(tools);
  /** Makes a call that waits, runs `meanwhile` with its prompt, and answers that. */
  const answered = async (choice, name, input, meanwhile = undefined) => {
    const result = tools.call(name, input);
    const prompt = await user.prompt(runId);
    await meanwhile?.(prompt);
    expect((await user.json(choice, prompt.id)).items).toMatchObject([{ outcome: 'applied' }]);
    return result;
  };
  return { runId, tools, answered };
}

it("gives no notes by a repository's config, nor to a plan's task", async () => {
  user.write('.belay.yaml', JSON.stringify(ON));
  expect(serversOf((await launch({})).agent)).toEqual({});
  user.write('.belay.yaml', '{}');

  const [program] = fakeClaude(user, []);
  writeFileSync(program, '#!/bin/sh\necho "$@" > "$MARKS/arguments"\n');
  const { file, cwd, env, marks } = new Project(user, [{ id: 'a', agent: 'claude', prompt: 'Go', grants: ['mcp'] }]);
  const PATH = `${join(program, '..')}:${env.PATH}`;
  await user.belay(['plan', 'run', file, '--yes', ...user.config(ON)], { cwd, env: { ...env, PATH } });
  const words = readFileSync(join(marks, 'arguments'), 'utf8');
  expect([words.includes('--settings'), words.includes('--mcp-config')]).toEqual([true, false]);
});

it('writes only what a person has read and allowed, and journals who that was', async () => {
  const { runId, tools, answered } = await session();
  const note = { name: 'testing', content: 'Run make check.\n' };
  expect(await answered('deny', 'write_note', note)).toMatchObject({ isError: true });
  const written = await answered('allow', 'write_note', note, async ({ id, summary }) => {
    expect(summary).toBe('Write the local note "testing"');
    expect((await user.belay(['prompts', id])).stdout).toContain('Run make check.');
    expect(existsSync(join(user.data, 'notes'))).toBe(false);
  });
  expect(written).toEqual({ isError: false, text: 'Wrote the local note "testing".' });
  expect((await tools.call('read_note', { name: 'testing' })).text).toContain(note.content);
  expect(existsSync(join(user.cwd, '.belay'))).toBe(false);
  await answered('deny', 'forget_note', { name: 'testing' }, async ({ id }) => {
    expect((await user.api(`/api/prompts/${id}`)).changes.lines).toEqual([
      { mark: 'removed', text: 'Run make check.' },
    ]);
  });
  expect(await shown('testing')).toBe(note.content);
  expect((await user.events(runId, 'DecisionMade')).map(({ data }) => [data.decision, data.actor.name])).toEqual(
    ['deny', 'allow', 'deny'].map((decision) => [decision, 'owner']),
  );
});

it('lets a rule allow writing and not forgetting, and refuses bad input without asking', async () => {
  const { runId, tools, answered } = await session({ ...ON, policies: { rules: [WRITING] } });
  const secret = `ghp_${'a1B2'.repeat(9)}`;
  const written = await tools.call('write_note', { name: 'deploy', content: `Use ${secret}`, scope: 'project' });
  expect(written.text).toContain('was redacted');
  const stored = user.file('.belay/notes/deploy.md');
  expect([stored.startsWith('Use '), stored.includes(secret)]).toEqual([true, false]);
  for (const [name, input, why] of [
    ['write_note', { name: 'deploy', content: '', scope: 'project' }, 'empty'],
    ['write_note', { name: 'Deploy', content: 'a' }, 'only by case'],
    ['write_note', { name: '../deploy', content: 'a' }, 'letters, digits'],
    ['write_note', { name: 'big', content: 'a'.repeat(2 ** 20) }, '64 KiB'],
    ['forget_note', { name: 'deploy' }, 'no local note'],
  ])
    expect(await tools.call(name, input)).toEqual({ isError: true, text: expect.stringContaining(why) });
  expect(await user.events(runId, 'PromptDetected')).toHaveLength(1);

  const forget = ['allow', 'forget_note', { name: 'deploy', scope: 'project' }];
  const edit = () => user.write('.belay/notes/deploy.md', 'Edited.');
  expect((await answered(...forget, edit)).text).toContain('Someone else changed that note');
  expect(await shown('deploy', '--project')).toBe('Edited.');
  expect((await answered(...forget)).isError).toBe(false);
  expect(readdirSync(join(user.cwd, '.belay/notes'))).toEqual([]);
});

it('has a person read the whole of the longest note before they can allow it', async () => {
  const { runId, tools } = await session();
  const content = `${'A line of text.\n'.repeat(4095)}This is the end\n`;
  const result = tools.call('write_note', { name: 'long', content });
  const { id } = await user.prompt(runId);
  expect((await user.json('allow', id)).error).toBe('request_cut');
  const { receipt, toolCall } = await user.api(`/api/prompts/${id}`);
  expect(toolCall.arguments.content).toBe(content);
  await user.api(`/api/prompts/${id}/answer`, { decision: 'allow', receipt });
  expect([(await result).isError, await shown('long')]).toEqual([false, content]);
});

it('keeps a write waiting, under the same prompt, through the death of the runner', async () => {
  const { runId, answered } = await session();
  const result = await answered('allow', 'write_note', { name: 'kept', content: 'Still here.' }, async () => {
    await user.kill('runner');
    await until('the next runner', async () => (await user.events(runId, 'RunnerReplaced')).length > 0);
  });
  expect([result.isError, await shown('kept')]).toEqual([false, 'Still here.']);
  expect(await user.events(runId, 'PromptDetected')).toHaveLength(1);
});

it('lets a person list, read and remove notes, and backs up the local ones', async () => {
  const { tools } = await session({ ...ON, policies: { rules: [WRITING] } });
  for (const name of ['one', 'two']) await tools.call('write_note', { name, content: `\x1b[2J${name}` });
  await tools.call('write_note', { name: 'shared', content: 'For all.', scope: 'project' });
  const [folder] = readdirSync(join(user.data, 'notes'));
  symlinkSync(join(user.data, 'token'), join(user.data, 'notes', folder, 'linked.md'));
  const listed = await user.belay(['notes']);
  expect([listed.code, listed.stdout]).toEqual([
    1,
    expect.stringMatching(/linked +local +Cannot be read[^]*\none +local/),
  ]);
  expect((await user.belay(['notes', 'show', 'one'])).stdout).toBe('\\u{1B}[2Jone\n');

  const backup = await user.belay(['backup', join(user.root, 'saved')]);
  expect(backup.stderr).toContain('linked.md is a link');
  const elsewhere = ['--data', join(user.root, 'restored')];
  mkdirSync(join(elsewhere[1], 'notes', folder), { recursive: true });
  writeFileSync(join(elsewhere[1], 'notes', folder, 'two.md'), 'Newer.');
  expect((await user.belay(['restore', join(user.root, 'saved'), ...elsewhere])).stderr).toContain('note "two"');
  expect([await shown('one', ...elsewhere), await shown('two', ...elsewhere)]).toEqual(['\x1b[2Jone', 'Newer.']);
  const saved = user
    .file('../saved')
    .trim()
    .split('\n')
    .flatMap((line) => JSON.parse(line).note ?? []);
  expect(['one', 'shared', 'linked'].filter((name) => saved.includes(name))).toEqual(['one']);

  expect((await user.json('notes', 'remove', 'shared')).error).toBe('note_unknown');
  for (const args of [['linked'], ['shared', '--project']]) await user.json('notes', 'remove', ...args);
  const { code, items } = await user.json('notes');
  expect([code, items.some(({ scope }) => scope === 'project')]).toEqual([0, false]);
});

it('restores the notes of a backup in format 2', async () => {
  const data = join(user.root, 'from-fixture');
  await user.json(
    'restore',
    fileURLToPath(new URL('../fixtures/backups/2-notes.jsonl', import.meta.url)),
    '--data',
    data,
  );
  const note = join(data, 'notes/shop-3f1c9a0b7d2e4c56/testing.md');
  expect(readFileSync(note, 'utf8')).toBe('Run the tests with `make check`.\n');
});
