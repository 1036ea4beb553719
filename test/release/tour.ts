import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { connect } from '@nats-io/transport-node';
import { Installation, until } from '../support/belay.js';
import { attach, untilEnded, watch } from '../support/gateway.js';
import { startNatsServer } from '../support/nats-server.js';
import { Project, reader, waitFor, writer } from '../support/plans.js';
import { Receiver } from '../support/receiver.js';
import { gatedRun, questionsAbout } from './gated-run.js';
import { Observations } from './observations.js';
import { QUESTIONS_ABOUT_NOTES, toolRun } from './tool-run.js';

const FORMAT_1 = fileURLToPath(new URL('../fixtures/formats/1', import.meta.url));
const PASSWORD = 'only-for-this-test';
const SERVICES = ['runner', 'supervisor', 'projector', 'gateway'];
const AGENT = [
  'for word in Safe Allow Deny Answer; do read -r -p "$word? [y/N] " answer; done',
  'read -r -p "Run rm -rf /? [y/N] " answer',
  'echo listening',
  'exec cat',
].join('; ');

/** The permissions of each NATS user that `belay credentials` writes. */
export async function natsUsersOf(user) {
  const folder = join(user.root, 'credentials');
  const { items, stderr } = await user.json('credentials', folder, '--node', 'localhost', '--runner', 'main');
  const file = items.find((item) => item.file?.endsWith('users.conf'))?.file;
  if (!file) throw new Error(`belay credentials wrote no users file: ${stderr}`);
  const users = JSON.parse(readFileSync(join(folder, file), 'utf8').replace(/^[^]*?^users:/m, ''));
  return Object.fromEntries(users.map(({ user: name, permissions }) => [name, permissions]));
}

/**
 * Uses every feature of a build once, with its four services on a NATS server that has the given users. Resolves to its
 * OpenAPI document, and to what its commands, socket, subjects, webhooks and metrics showed.
 */
export async function tour(program, natsUsers) {
  const [user, other, auditor] = Array.from({ length: 3 }, () => new Installation({ program }));
  const seen = new Observations();
  const receiver = await new Receiver().listen();
  const nats = await startNats(user, natsUsers);
  const listener = await connect({ servers: nats.url, user: 'listener', pass: PASSWORD });
  try {
    await listenToAll(listener, seen);
    const [, config] = user.config({
      policies: {
        guardrails: { blocked_patterns: ['rm -rf'] },
        rules: [{ name: 'safe', match: { questions: ['Safe*', 'Run*'] }, action: 'allow' }],
      },
      hooks: [{ name: 'note', event: 'process_stop', command: ['true'] }],
      notifications: { enabled: true, webhooks: [{ name: 'team', url: receiver.url('/hook'), format: 'generic' }] },
    });
    user.env.BELAY_CONFIG = config;
    const visit = { user, seen, belay: observed(user, seen) };
    await startServices(visit, nats, natsUsers);
    await Promise.all([
      superviseAgent(visit, nats).then(() => runPlan(visit)),
      workWithoutServer({ user: other, seen, belay: observed(other, seen) }).then(() => audit(auditor, seen)),
    ]);
    await administer(visit);
    for (const { json } of receiver.requests) seen.fields('webhook', json);
    return { openapi: await user.api('/api/openapi.json'), seen: seen.toJSON() };
  } finally {
    await listener.close();
    await Promise.all([user.remove(), other.remove(), auditor.remove()]);
    await Promise.all([nats.stop(), receiver.close()]);
  }
}

/** Runs `belay COMMAND --json ARGS`, notes its fields and exit code, and resolves to its lines. */
function observed(user, seen, options) {
  return async (command, ...args) => {
    const [words, circumstance = ''] = command.split(/(?=, )/);
    const { items, code, stderr } = await user.belay([...words.split(' '), '--json', ...args], options);
    // Only a command with a circumstance, such as `allow, too late`, is meant to fail.
    if (code !== 0 && !circumstance) throw new Error(`belay ${command} exited with ${code}: ${stderr}`);
    seen.state(`belay ${command}`, `exits with ${code}`);
    for (const item of items) seen.fields(`belay ${command}`, item);
    return items;
  };
}

async function firstLine(started) {
  await until('a line of JSON', () => started.stdout.includes('\n') || started.child.exitCode !== null);
  if (started.child.exitCode !== null) throw new Error(`${started.child.spawnargs[2]} exited: ${started.stderr}`);
  return JSON.parse(started.stdout.split('\n')[0]);
}

function startNats(user, natsUsers) {
  const users = Object.entries(natsUsers).map(([name, permissions]) => ({ user: name, permissions }));
  const withPasswords = [...users, { user: 'listener' }].map((one) => ({ ...one, password: PASSWORD }));
  const file = join(user.root, 'nats.conf');
  writeFileSync(file, JSON.stringify({ authorization: { users: withPasswords } }, null, 2));
  return startNatsServer({ args: ['-c', file] });
}

function listenToAll(listener, seen) {
  const asked = new Map();
  listener.subscribe('>', {
    callback(_, message) {
      const subject = message.subject
        .replace(/^(belay\.(?:events|prompts|status|notices|heads))\.\w+/, '$1.RUN')
        .replace(/^(belay\.private\.supervisor)\.[^.]+/, '$1.ID');
      const isReply = /^(_INBOX|belay\.inbox)\./.test(subject);
      if (message.reply) asked.set(message.reply, subject);
      if (message.data.length === 0 || (isReply && !asked.has(subject))) return;
      const [body, source] = [message.json(), isReply ? `reply to ${asked.get(subject)}` : `subject ${subject}`];
      if (source.includes('belay.private.')) seen.names(body.err ? 'a private refusal' : source, body);
      else seen.fields(source, body);
    },
  });
  return listener.flush();
}

async function startServices({ user, seen }, { port }, natsUsers) {
  const start = async (service) => {
    const name = Object.keys(natsUsers).find((one) => one.startsWith(service));
    const env = { BELAY_NATS: `nats://${name}:${PASSWORD}@127.0.0.1:${port}`, BELAY_RUNNER_LABELS: 'linux' };
    const flags = service === 'gateway' ? ['--port', '0'] : [];
    const ready = await firstLine(user.spawn([service, '--json', ...flags], { env }));
    seen.fields(`belay ${service}`, ready);
    return ready;
  };
  user.server = (await Promise.all(SERVICES.map(start))).at(-1);
  await until('the services', async () => (await fetch(new URL('/api/ready', user.server.url))).ok);
}

async function superviseAgent({ user, seen, belay }, nats) {
  const watcher = await watch(user.server);
  const [{ runId }] = await belay('run', '--detach', '--name', 'agent', '--label', 'linux', '--', 'bash', '-c', AGENT);
  const asks = (word) => user.prompt(runId, ({ summary }) => summary.includes(word));

  const { id } = await asks('Allow');
  await watcher.sees(({ prompts }) => prompts.length > 0);
  const watching = user.spawn(['prompts', '--watch', '--json']);
  seen.fields('belay prompts --watch', await firstLine(watching));
  watching.child.kill();
  await Promise.all([belay('prompts'), belay('prompts, one in full', id), belay('status'), belay('runners')]);
  await Promise.all([belay('runs'), belay('send, while asked', 'agent', 'hello'), belay('thaw, not frozen', runId)]);
  await queryAsDashboard(nats, runId);
  await belay('allow', id);
  await belay('allow, too late', id);
  await belay('resolve, of no delivery', `${runId}-w1`, '--as', 'written');
  await belay('deny', (await asks('Deny')).id);
  await belay('answer', (await asks('Answer')).id, 'yes');
  await user.api(`/api/prompts/${(await asks('rm -rf')).id}/answer`, { decision: 'deny' });

  const terminal = await attach(user.server, user.server.token, { runId, agentId: 'agent' });
  await until('the agent to listen', () => terminal.output().includes('listening'));
  await belay('send', '--run', runId, 'agent', 'hello');
  terminal.send({ type: 'hand', action: 'take' });
  await user.agent(runId, ({ holder }) => holder);
  await watcher.sees(({ agents, present }) => agents[0]?.hand && present.some((one) => one.terminal));
  terminal.send({ type: 'resize', size: { cols: 100, rows: 30 } });
  terminal.send({ type: 'keys', keys: 'typed\r' });
  await until('the keys', () => terminal.output().includes('typed'));
  terminal.send({ type: 'hand', action: 'release' });
  await user.agent(runId, ({ holder }) => !holder);
  terminal.send({ type: 'hand', action: 'grant', to: 'nobody' });
  await terminal.hears(({ type }) => type === 'refused');

  await belay('policy reload', '--run', runId);
  await belay('stop', 'agent');
  await terminal.hears(({ type }) => type === 'exit');
  await belay('start', 'agent');
  await asks('Allow');
  await belay('restart', 'agent');
  await asks('Allow');
  await belay('end', runId);
  await untilEnded(user, runId);
  await watcher.hears(({ type }) => type === 'pulse');
  for (const client of [watcher, terminal]) {
    client.socket.close();
    for (const message of client.heard) seen.names('socket', message);
  }
  await Promise.all([belay('events', runId), belay('policy backtest', runId, ...user.config({}))]);
  const remote = { env: { ...user.env, BELAY_URL: user.server.url, BELAY_TOKEN: user.server.token } };
  await observed(user, seen, remote)('doctor, of a gateway');
  await observed(user, seen, remote)('verify, through a gateway', runId);
}

async function queryAsDashboard({ url }, runId) {
  const dashboard = await connect({ servers: url, user: 'dashboard', pass: PASSWORD });
  const queries = { runs: { limit: 5 }, state: { runId }, events: { runId, from: 1 } };
  for (const [name, query] of Object.entries(queries))
    await dashboard.request(`belay.query.${name}`, JSON.stringify(query), { timeout: 30_000 });
  await dashboard.close();
}

async function runPlan({ user, seen }) {
  const project = new Project(user, {
    name: 'ship',
    params: ['version'],
    tasks: [
      writer('build', 'echo built | tee built'),
      reader('check', `${waitFor('go')}; test -e "$MARKS/ok"`, 'build'),
    ],
  });
  const belay = observed(user, seen, { cwd: project.cwd, env: project.env });
  const param = ['--param', 'version=1'];
  await Promise.all([belay('plan save', project.file), belay('plan show, of a file', project.file, ...param)]);
  await Promise.all([belay('plan list'), belay('plan run, not approved', 'ship', ...param)]);
  const [{ runId }] = await belay('plan run', project.file, '--yes', '--detach', ...param);
  await project.view(runId, ({ tasks }) => tasks[1].status === 'running');
  await belay('plan pause');
  await belay('plan unpause');
  await belay('plan stop');
  await belay('plan show, of a stopped run', runId, '--follow');
  project.open('go');
  await belay('plan restart, which fails', '--yes');
  project.open('ok');
  await belay('plan resume', '-y');
}

async function administer({ user, seen, belay }) {
  await belay('token add', 'ann', '--role', 'operator');
  await Promise.all([belay('token list'), belay('web'), belay('notify test'), belay('doctor')]);
  await belay('token revoke', 'ann');
  await user.api('/api/statistics');
  const headers = { authorization: `Bearer ${user.server.token}` };
  const metrics = await (await fetch(new URL('/metrics', user.server.url), { headers })).text();
  for (const [, name, type] of metrics.matchAll(/^# TYPE (\S+) (\S+)/gm)) seen.state('metrics', `${name}: ${type}`);
  for (const [, name, labels] of metrics.matchAll(/^(\w+)\{(.*)\}/gm))
    for (const [, label] of labels.matchAll(/(\w+)="(?:[^"\\]|\\.)*"/g)) seen.state('metrics', `${name}{${label}}`);
}

async function audit(user, seen) {
  const belay = observed(user, seen);
  execFileSync('git', ['init', '-q'], { cwd: user.cwd, env: user.env });
  await user.up();
  const runId = await gatedRun(user, belay);
  const answers = await Promise.all(questionsAbout(runId).map((question) => belay(...question)));
  await belay('policy forget', answers.at(-1)[0].id);
  user.write('settings.json', JSON.stringify({ permissions: { allow: ['Bash(npm test)'] } }));
  await belay('policy import', 'settings.json');
  const { tools, hookInputs } = await toolRun(user);
  for (const { name, inputSchema } of tools)
    for (const argument of ['', ...Object.keys(inputSchema.properties ?? {})])
      seen.state('tools', `${name}(${argument})`);
  for (const input of hookInputs) seen.fields('gate hook', input);
  for (const question of [...QUESTIONS_ABOUT_NOTES, ['notes remove', 'testing']]) await belay(...question);
  await belay('up', '--restart');
}

/** On stored runs, one of which has an uncertain write. */
async function workWithoutServer({ user, seen, belay }) {
  cpSync(join(FORMAT_1, 'data'), user.data, { recursive: true });
  const { runId } = JSON.parse(readFileSync(join(FORMAT_1, 'replay.json'), 'utf8'));
  const key = ['--key', join(FORMAT_1, 'data/seal.pub')];
  await belay('replay', runId);
  await belay('replay, at a moment', runId, '--at', '12', '--screen', 'builder');
  await belay('replay, as a page', runId, '--html', 'page.html');
  await belay('forensics');
  await belay('verify', runId, ...key);
  await belay('verify, with another head', runId, '--head', `1:${'0'.repeat(64)}`);
  await belay('export', runId, '--out', 'run.jsonl');
  for (const command of ['audit', 'audit stats', 'audit verify']) await belay(command);
  await belay('detect', join(FORMAT_1, 'data/recordings', runId, 'builder.1.tg072s.cast'), '--explain');
  await belay('policy check', 'ls && rm -rf build');
  await belay('status, of an unknown run', 'zzzzzzzz');
  await belay('runs, with bad usage', '--limit', '0');
  await belay('policy check, with a bad config', 'ls', ...user.config({ polices: {} }));
  await belay('credentials', 'credentials', '--node', 'localhost');
  await belay('backup', 'backup.jsonl');
  await belay('prune', '--older-than', '0');
  await belay('restore', 'backup.jsonl');
  await belay('init');
  await belay('run, to its end', '--data', join(user.root, 'job'), '--', 'sh', '-c', 'exit 3');
  const up = await user.up(['--split', '--data', join(user.root, 'split')]);
  seen.fields('belay up --split', await firstLine(up));
  up.child.kill();
  seen.state('belay up --split', `exits with ${await up.exited}`);
}
