import { connect } from '@nats-io/transport-node';
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { SHAPES, until, useInstallation } from '../support/belay.js';
import { startAnthropicModel } from '../support/models/anthropic.js';
import { prepareClaude } from '../support/real-agent.js';
import { unpacked } from '../support/stored-text.js';

const SECRETS = {
  environment: 'heron-4471-quartz',
  configured: 'otter-9083-basalt',
  command: 'ibis-2259-garnet',
  argument: 'lynx-6630-topaz',
  output: 'wren-7718-marble',
  typed: 'vole-3345-jasper',
};

const COMMAND = `API_KEY=${SECRETS.command} ./sync ${SECRETS.environment} ${SECRETS.configured}`;
const TOOL = { name: 'mcp__db__connect', input: { host: 'db', password: SECRETS.argument } };
const MCP_SERVER = { command: process.execPath, args: [fileURLToPath(new URL('mcp-server.js', import.meta.url))] };

describe.each(SHAPES)('planted secrets, $shape', ({ flags }) => {
  const user = useInstallation();
  let model, claude;
  beforeEach(async () => {
    model = await startAnthropicModel([{ shell: COMMAND }, { tool: TOOL }, { say: 'Done.' }]);
    claude = prepareClaude(model);
  });
  afterEach(async () => {
    await model.close();
    claude.remove();
  });

  it("are in no file of the data folder, no log, no public NATS message and no command's output", async () => {
    const server = await user.up(flags);
    const nats = await listenTo(server.natsUrl);
    const config = user.config({ secrets: [SECRETS.configured] });
    const options = { env: { ...user.env, DEPLOY_TOKEN: SECRETS.environment } };
    const printed = [];
    const look = async (...args) => {
      for (const result of await Promise.all([[], ['--json']].map((json) => user.belay([...args, ...json], options)))) {
        printed.push(result.stdout, result.stderr);
      }
    };
    const allowNext = async (runId, matches) => {
      const prompt = await user.prompt(runId, matches);
      await Promise.all([look('prompts'), look('prompts', prompt.id)]);
      await user.json('allow', prompt.id);
      return prompt;
    };

    const script = `echo "Authorization: Bearer ${SECRETS.output}"; read -s -p "Password: " typed; echo; echo $typed > typed
      read -p "Sign in with $typed and $DEPLOY_TOKEN? [y/N] " answer`;
    const shellRun = await user.start(['bash', '-c', script], config, options);
    const credential = await user.prompt(shellRun, ({ kind }) => kind === 'credential');
    const typed = await user.belay(['answer', credential.id], { input: `${SECRETS.typed}\n` });
    printed.push(typed.stdout, typed.stderr);
    const echoed = await allowNext(shellRun, ({ kind }) => kind === 'confirm');

    const argv = [...claude.argv, '--mcp-config', JSON.stringify({ mcpServers: { db: MCP_SERVER } })];
    const claudeRun = await user.start(argv, config, {
      ...claude,
      env: { ...claude.env, DEPLOY_TOKEN: SECRETS.environment },
    });
    await user.agent(claudeRun, ({ activity }) => activity === 'idle');
    await user.json('send', 'claude', 'Please begin.');
    const run = await allowNext(claudeRun, ({ kind }) => kind === 'command');
    const call = await allowNext(claudeRun, ({ kind }) => kind === 'mcp');
    await until('the tool to be called', () => existsSync(join(claude.cwd, 'connected.json')));
    await user.json('end', claudeRun);

    await Promise.all([shellRun, claudeRun].map((runId) => user.ended(runId)));
    for (const runId of [shellRun, claudeRun]) await Promise.all([look('events', runId), look('status', runId)]);
    await Promise.all([look('policy', 'backtest', shellRun, claudeRun), look('policy', 'check', COMMAND, ...config)]);
    await Promise.all([look('runs'), look('runs', `--${SECRETS.environment}`)]);

    // The secrets did pass through, and what is left of each prompt can still be read.
    expect(user.file('typed')).toBe(`${SECRETS.typed}\n`);
    expect([echoed.subject, run.subject, call.toolCall.arguments]).toEqual([
      'Sign in with [REDACTED] and [REDACTED]? [y/N]',
      'API_KEY=[REDACTED] ./sync [REDACTED] [REDACTED]',
      { host: 'db', password: '[REDACTED]' },
    ]);
    const places = {
      data: filesIn(user.data),
      log: server.stdout + server.stderr,
      nats: await nats.heard(),
      printed: printed.join(''),
    };
    expect([places.data, places.printed]).toEqual(Array(2).fill(expect.stringContaining('./sync')));
    const leaks = Object.entries(places).flatMap(([place, text]) =>
      Object.entries(SECRETS).flatMap(([source, secret]) => (text.includes(secret) ? [`${source} in ${place}`] : [])),
    );
    expect(leaks).toEqual([]);
  });
});

describe('a card', () => {
  const user = useInstallation();

  it("keeps ordinary words and the line after a password prompt, and hides a webhook's URL and a short password", async () => {
    const hook = 'q7Lw2Zx9Rk4Tb8Vn1Mc6Yd3H';
    const env = {
      ...user.env,
      AWS_SECRET_ACCESS_KEY: 'test',
      SECRETS_BRANCH: 'main',
      CHAT_WEBHOOK_URL: `https://chat.example.test/hooks/${hook}`,
    };
    const script = `read -s -p "Password: " typed; echo; echo "WARNING this drops the production database"
      read -p "Push the latest test to main, with $typed for the product, and tell $CHAT_WEBHOOK_URL? [y/N] " answer`;
    await user.up();
    const runId = await user.start(['bash', '-c', script], [], { env });
    const credential = await user.prompt(runId, ({ kind }) => kind === 'credential');
    await user.json('answer', credential.id, 'prod');
    const prompt = await user.prompt(runId, ({ kind }) => kind === 'confirm');
    const card = (await user.belay(['prompts', prompt.id])).stdout;
    await user.json('allow', prompt.id);
    await user.ended(runId);

    expect(prompt.subject).toContain(
      'Push the latest test to main, with [REDACTED] for the product, and tell https://chat.example.test/hooks/[REDACTED]? [y/N]',
    );
    expect(card).toContain('WARNING this drops the production database');
    expect(filesIn(user.data)).not.toContain(hook);
  });
});

function filesIn(folder) {
  const paths = readdirSync(folder, { recursive: true }).map((name) => join(folder, name));
  return paths.map((path) => (statSync(path).isFile() ? unpacked(path).toString('latin1') : '')).join('\n');
}

async function listenTo(natsUrl) {
  if (!natsUrl) return { heard: () => '' };
  const { host, username, password } = new URL(natsUrl);
  const connection = await connect({ servers: host, user: username, pass: password, reconnect: false });
  let text = '';
  for (const topic of ['events', 'prompts', 'status', 'notices']) {
    connection.subscribe(`belay.${topic}.>`, { callback: (_, message) => void (text += message?.string()) });
  }
  await connection.flush();
  return {
    async heard() {
      await until('both runs to end on NATS', () => text.split('"RunEnded"').length > 2);
      await connection.close();
      return text;
    },
  };
}
