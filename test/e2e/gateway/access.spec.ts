import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { once } from 'node:events';
import { request } from 'node:http';
import { join } from 'node:path';
import { until, useInstallation } from '../../support/belay.js';
import {
  addToken,
  ask,
  attach,
  connect,
  eventsOf,
  launch,
  launchBody,
  untilEnded,
  watch,
} from '../../support/gateway.js';
import { DOCUMENT, ROUTES } from '../../support/openapi.js';
import { unpacked } from '../../support/stored-text.js';

const ASK = 'read -r -p "Go? [y/N] "';
const CONFIG = {
  gateway: { url: 'https://belay.example' },
  agents: [{ id: 'helper', shell: 'echo "$GREETING" >> greeted; sleep 600', env: { GREETING: 'hello' } }],
  policies: { rules: [{ name: 'tidy', match: { questions: ['Tidy*'] }, action: 'allow' }] },
};

const user = useInstallation({ shared: true });
const tokens = {};
let server, configFile, idle;

const signIn = async (token) => (await ask(server, token, 'POST', '/api/session')).json.token;

beforeAll(async () => {
  tokens.viewer = (await user.json('token', 'add', 'vera')).items[0].token;
  const flags = user.config(CONFIG);
  configFile = flags[1];
  server = await user.up(flags);
  tokens.operator = (await user.json('token', 'add', 'otto', '--role', 'operator')).items[0].token;
  tokens.launcher = (await user.json('token', 'add', 'lena', '--launch')).items[0].token;
  tokens.owner = server.token;
  idle = await launch(user, 'sleep 600');
});
// One of the routes ends a session, and a token keeps only its newest.
beforeEach(async () => (tokens.ownersBrowser = await signIn(server.token)));

const DENIALS = ['unauthorized', 'read_only_actor', 'operators_only', 'owner_only', 'launch_forbidden'];
const OPERATORS = ['operator', 'launcher', 'owner', 'ownersBrowser'];
const TOKENS = ['viewer', ...OPERATORS];
const ANYONE = ['nobody', ...TOKENS];

/** Written out, and not derived from the routes, so that a new route fails here until someone has thought about it. */
const MAY_CALL = {
  'GET /api/health': ANYONE,
  'GET /api/ready': ANYONE,
  'GET /api/openapi.json': ANYONE,
  'GET /api/sign-in': ANYONE,
  'POST /api/sign-in/start': ANYONE,
  'POST /api/sign-in/finish': ANYONE,
  'POST /api/notice/prompt': ANYONE,
  'POST /api/notice/answer': ANYONE,
  'POST /api/session': TOKENS,
  'POST /api/session/end': TOKENS,
  'POST /api/sign-in-links': TOKENS,
  'GET /api/me': TOKENS,
  'GET /api/agents': TOKENS,
  'GET /api/configured-agents': TOKENS,
  'GET /api/prompts': TOKENS,
  'GET /api/prompts/{id}': TOKENS,
  'GET /api/runs': TOKENS,
  'GET /api/actions': OPERATORS,
  'GET /api/runs/{run}': TOKENS,
  'GET /api/runs/{run}/plan': TOKENS,
  'GET /api/runs/{run}/plan/last-words': OPERATORS,
  'GET /api/runs/{run}/verify': TOKENS,
  'GET /api/statistics': TOKENS,
  'GET /api/usage': TOKENS,
  'GET /metrics': TOKENS,
  'GET /api/runs/{run}/actions': OPERATORS,
  'GET /api/runs/{run}/events': OPERATORS,
  'GET /api/runs/{run}/export': OPERATORS,
  'GET /api/runs/{run}/forensics': OPERATORS,
  'GET /api/runs/{run}/diff': OPERATORS,
  'GET /api/runs/{run}/replay': OPERATORS,
  'GET /api/runs/{run}/recordings/{name}': OPERATORS,
  'GET /api/deliveries/{id}': OPERATORS,
  'GET /api/installation': OPERATORS,
  'GET /api/runners': OPERATORS,
  'GET /api/policy': OPERATORS,
  'GET /api/runs/{run}/agents/{agent}/policy': OPERATORS,
  'POST /api/policy/check': OPERATORS,
  'POST /api/runs/{run}/agents/{agent}/policy/check': OPERATORS,
  'GET /api/policy/source': ['owner', 'ownersBrowser'],
  'POST /api/policy/source': ['owner', 'ownersBrowser'],
  'POST /api/policy/backtest': ['owner', 'ownersBrowser'],
  'GET /api/policy/remembered': OPERATORS,
  'POST /api/policy/remembered/{id}/forget': OPERATORS,
  'POST /api/configured-agents/{agent}/start': OPERATORS,
  'POST /api/deliveries/{id}/resolve': OPERATORS,
  'POST /api/prompts/{id}/answer': OPERATORS,
  'POST /api/runs/{run}/agents/{agent}/lines': OPERATORS,
  'POST /api/runs/{run}/agents/{agent}/restart': OPERATORS,
  'POST /api/runs/{run}/agents/{agent}/start': OPERATORS,
  'POST /api/runs/{run}/agents/{agent}/stop': OPERATORS,
  'POST /api/runs/{run}/end': OPERATORS,
  'POST /api/runs/{run}/thaw': OPERATORS,
  'POST /api/runs/{run}/pause': OPERATORS,
  'POST /api/runs/{run}/unpause': OPERATORS,
  'POST /api/plans': ['launcher', 'owner'],
  'POST /api/runs': ['launcher', 'owner'],
  'POST /api/runs/{run}/policy': ['owner'],
  'POST /api/runs/{run}/abandon': ['owner'],
  'GET /api/tokens': ['owner'],
  'POST /api/tokens': ['owner'],
  'POST /api/tokens/{name}/revoke': ['owner'],
};

/** For the routes that ask who may launch only once they have a sound body. */
const BODIES = {
  'POST /api/runs': { cwd: '/', env: {} },
  'POST /api/plans': { cwd: '/', env: {}, plan: { path: '/plan.yaml', text: '' } },
};

/** It names nothing that exists, so whoever is let in changes nothing but their own session. */
async function isLetIn(server, token, route) {
  const [method, path] = route.split(' ');
  const body = BODIES[route];
  const { code } = await ask(server, token, method, path.replaceAll(/\{\w+\}/g, 'zzzzzzzz'), { body });
  expect(['not_found', 'internal_error']).not.toContain(code);
  return !DENIALS.includes(code);
}

describe('roles', () => {
  it.each([...ROUTES.keys()])('%s lets in those whom it should', async (route) => {
    const letIn = [];
    for (const who of ANYONE) if (await isLetIn(server, tokens[who], route)) letIn.push(who);
    expect(letIn).toEqual(MAY_CALL[route]);
  });

  const { schemas } = DOCUMENT.components;
  const types = schemas.ClientMessage.anyOf.map(({ $ref }) => schemas[$ref.split('/').at(-1)].properties.type.enum[0]);
  const MAY_SEND = {
    watch: [() => ({}), TOKENS],
    attach: [() => idle, OPERATORS],
    keys: [() => ({ keys: 'x' }), OPERATORS],
    resize: [() => ({ size: { cols: 80, rows: 24 } }), OPERATORS],
    hand: [() => ({ action: 'take' }), OPERATORS],
    stdin: [() => ({ offset: 0, base64: '', end: false }), OPERATORS],
  };

  // A terminal's reports get no reply, whoever sends them.
  it.each(types.filter((type) => type !== 'reports'))(
    'the message %s is taken from those whom it should',
    async (type) => {
      const [fields, expected] = MAY_SEND[type];
      const letIn = [];
      for (const who of TOKENS) {
        const client = await connect(server, tokens[who]);
        client.send({ type, ...fields() });
        if (!DENIALS.includes((await client.hears(() => true)).code)) letIn.push(who);
        client.socket.close();
      }
      expect(letIn).toEqual(expected);
    },
  );

  it.each([[Buffer.from('{"type":"watch"}')], ['{"type":"constructor"}'], ['null'], ['{']])(
    'the frame %j closes the socket',
    async (frame) => {
      const client = await connect(server, tokens.owner);
      client.socket.send(frame);
      await client.closed;
      expect(client.heard).toMatchObject([{ type: 'refused', code: 'request_invalid' }]);
    },
  );

  it('nobody but its launcher can follow a run, and so slow the agent', async () => {
    const client = await connect(server, tokens.launcher);
    client.send({ type: 'attach', ...idle, follower: true });
    await client.closed;
    expect(client.heard).toMatchObject([{ type: 'refused', of: 'attach' }]);
  });

  it('a viewer learns no command line, path or screen, even from an error', async () => {
    const { runId } = await launch(user, `echo on-the-screen; ${ASK}`);
    const { id } = await user.prompt(runId);
    const seenBy = async (token) => {
      const watcher = await watch(server, token);
      await watcher.sees(({ prompts }) => prompts.some((prompt) => prompt.id === id));
      watcher.socket.close();
      const paths = [...ROUTES.keys()].filter((route) => route.startsWith('GET ')).map((route) => route.slice(4));
      const filled = paths.map((path) => path.replace('{run}', runId).replace('{id}', id));
      const replies = await Promise.all(filled.map((path) => ask(server, token, 'GET', path)));
      writeFileSync(configFile, 'agents: [{ comand: on-the-screen }]');
      const broken = await ask(server, token, 'GET', '/api/configured-agents');
      writeFileSync(configFile, JSON.stringify(CONFIG));
      expect(broken.code).toBe('config_invalid');
      return JSON.stringify([watcher.heard, broken.text, replies.map(({ text }) => text)]);
    };
    const [viewers, operators] = [await seenBy(tokens.viewer), await seenBy(tokens.operator)];
    for (const withheld of ['on-the-screen', user.cwd, configFile]) {
      expect(operators).toContain(withheld);
      expect(viewers).not.toContain(withheld);
    }
  });

  describe('under viewers_see_terminals', () => {
    const open = useInstallation();

    it('a viewer sees terminals and history, and still changes nothing', async () => {
      await open.up(open.config({ gateway: { viewers_see_terminals: true } }));
      const token = await addToken(open, 'vera', 'viewer');
      const gained = [];
      for (const route of ROUTES.keys())
        if (!MAY_CALL[route].includes('viewer') && (await isLetIn(open.server, token, route))) gained.push(route);
      const history = [
        'actions',
        'agents/{agent}/policy',
        'diff',
        'events',
        'export',
        'forensics',
        'plan/last-words',
        'recordings/{name}',
        'replay',
      ].map((what) => `GET /api/runs/{run}/${what}`);
      expect(gained).toEqual([
        'GET /api/actions',
        'GET /api/deliveries/{id}',
        'GET /api/policy',
        'GET /api/policy/remembered',
        ...history,
      ]);

      const agent = await launch(open, 'echo on-the-screen; exec cat > read');
      const viewer = await attach(open.server, token, agent);
      await until('the screen', () => viewer.output().includes('on-the-screen'));
      viewer.send({ type: 'keys', keys: 'typed\r' });
      viewer.send({ type: 'hand', action: 'take' });
      await viewer.hears(({ of }) => of === 'hand');
      expect(viewer.heard.flatMap(({ code }) => code ?? [])).toEqual(['read_only_actor', 'read_only_actor']);
      const holder = await connect(open.server, token);
      holder.send({ type: 'attach', ...agent, hold: true });
      await holder.closed;
      expect(holder.heard).toMatchObject([{ code: 'read_only_actor' }]);
      viewer.socket.close();
      await open.api(`/api/runs/${agent.runId}/end`, {});
      expect([open.file('read'), await eventsOf(open, agent.runId, 'HandTaken')]).toEqual(['', []]);
    });
  });
});

describe('launching', () => {
  const launchAs = async (who, script, policies) => {
    const config = { path: '/own.yaml', text: JSON.stringify({ policies }) };
    return (await ask(server, tokens[who], 'POST', '/api/runs', { body: launchBody(user, script, { config }) })).json;
  };
  const decisionsIn = async ({ runId }) => {
    await untilEnded(user, runId);
    return (await eventsOf(user, runId, 'DecisionMade')).map(({ data }) => `${data.decision} by ${data.rule}`);
  };
  const planBody = (taskCount, name = 'plan') => {
    const tasks = Array.from({ length: taskCount }, (_, at) => ({ id: `t${at}`, shell: 'true', writes: false }));
    return { cwd: user.cwd, env: user.env, plan: { path: '/plan.yaml', text: JSON.stringify({ name, tasks }) } };
  };
  const rule = (action, question) => ({ rules: [{ name: 'own', match: { questions: [question] }, action }] });

  it("a launcher's config tightens the server's, and only the owner's replaces it", async () => {
    const tidy = 'read -r -p "Tidy? [y/N] "';
    const loosened = await launchAs('launcher', ASK, { ...rule('allow', 'Go*'), default_action: 'allow' });
    expect(loosened.notices).toEqual([expect.stringContaining('is ignored'), expect.stringContaining('is ignored')]);
    expect((await user.prompt(loosened.runId)).evaluation).toMatchObject({ action: 'ask', automatic: false });
    expect(await decisionsIn(await launchAs('launcher', tidy, {}))).toEqual(['allow by tidy']);
    expect(await decisionsIn(await launchAs('launcher', tidy, rule('deny', 'Tidy*')))).toEqual(['deny by own']);
    expect(await decisionsIn(await launchAs('owner', ASK, rule('allow', 'Go*')))).toEqual(['allow by own']);
  });

  describe("a launcher's own limits on plans", () => {
    const config = { path: '/own.yaml', text: JSON.stringify({ plans: { size: 'unrestricted' } }) };
    const ignored = /own\.yaml.*plans\.size.*is ignored/;
    const submit = async (path, body) => (await ask(server, tokens.launcher, 'POST', path, { body })).json;

    it.each([
      ['/api/runs', () => launchBody(user, 'true')],
      ['/api/plans', () => planBody(1)],
    ])('are reported as ignored by %s where they would loosen', async (path, body) => {
      expect((await submit(path, { ...body(), config })).notices).toEqual([expect.stringMatching(ignored)]);
    });

    it('are reported as ignored when the plan is refused for want of them', async () => {
      const { error } = await submit('/api/plans', { ...planBody(100), config });
      expect(error).toEqual({ code: 'plan_invalid', message: expect.stringMatching(ignored) });
    });
  });

  it("an operator starts a configured agent as the server's config has it now", async () => {
    const added = { id: 'added', shell: 'echo "$WORD" > started', env: { WORD: 'as configured' }, cwd: user.cwd };
    writeFileSync(configFile, JSON.stringify({ ...CONFIG, agents: [...CONFIG.agents, added] }));
    const listed = await ask(server, tokens.viewer, 'GET', '/api/configured-agents');
    expect(listed.json.at(-1)).toEqual({ id: 'added', name: 'added', adapter: 'generic' });
    const body = launchBody(user, 'echo other > started');
    const { json } = await ask(server, tokens.operator, 'POST', '/api/configured-agents/ADDED/start', { body });
    await untilEnded(user, json.runId);
    expect(user.file('started')).toBe('as configured\n');
    expect((await user.api(`/api/runs/${json.runId}`)).startedBy).toBe('otto');
  });

  it('starts a configured agent once if asked to, however quickly, and otherwise again as it always has', async () => {
    writeFileSync(configFile, JSON.stringify({ ...CONFIG, agents: [{ id: 'single', shell: 'exec cat' }] }));
    const start = () => user.api('/api/configured-agents/single/start?ifRunning=refuse', {});
    const replies = [...(await Promise.all([start(), start()])), await start()];
    expect(replies.flatMap(({ error }) => error?.code ?? [])).toEqual(Array(2).fill('agent_still_running'));
    const second = await user.api('/api/configured-agents/single/start', {});
    for (const { runId } of [replies.find(({ runId }) => runId), second])
      expect((await user.api(`/api/runs/${runId}/end`, {})).error).toBeUndefined();
  });

  it('takes null for a field that is optional', async () => {
    const command = { argv: ['true'], name: null, adapter: null, labels: null };
    const body = launchBody(user, '', { command, config: null, size: null, followed: null, machine: null });
    expect(await user.api('/api/runs', body)).toMatchObject({ agentIds: ['true'] });

    const { id } = await user.prompt((await launch(user, ASK)).runId);
    const answer = { decision: 'deny', text: null };
    expect(await user.api(`/api/prompts/${id}/answer`, answer)).toMatchObject({ outcome: 'applied' });
  });

  it('restarts a plan whose `resumes` is null, and refuses one that is to be resumed and restarted', async () => {
    const body = { ...planBody(1, 'again'), params: null, resumes: null, restarts: null };
    const { runId, error } = await user.api('/api/plans', body);
    expect(error).toBeUndefined();
    await untilEnded(user, runId);
    const both = await user.api('/api/plans', { ...body, resumes: runId, restarts: runId });
    expect(both.error.code).toBe('request_invalid');
    const again = await user.api('/api/plans', { ...body, restarts: runId });
    expect(await user.api(`/api/runs/${again.runId}/plan`)).toMatchObject({ resumes: null });
  });
});

it('ends the session that signs out, with its sockets, and no other', async () => {
  const [leaving, staying] = [await signIn(tokens.operator), await signIn(tokens.operator)];
  const watcher = await watch(server, leaving);
  expect((await ask(server, leaving, 'POST', '/api/session/end')).status).toBe(200);
  await watcher.closed;
  const statusOf = async (token) => (await ask(server, token, 'GET', '/api/me')).status;
  expect(await Promise.all([leaving, staying, tokens.operator].map(statusOf))).toEqual([401, 200, 200]);
  expect((await ask(server, leaving, 'POST', '/api/session')).status).toBe(401);
  expect((await ask(server, tokens.operator, 'POST', '/api/session/end')).code).toBe('request_invalid');
});

describe('a named token', () => {
  it('is listed, and names its bearer in the journal', async () => {
    expect((await user.json('token', 'list')).items.slice(0, 3)).toMatchObject([
      { name: 'vera', role: 'viewer', launch: false },
      { name: 'otto', role: 'operator', launch: false },
      { name: 'lena', role: 'operator', launch: true },
    ]);
    expect((await user.api('/api/tokens', { name: 'Owner', role: 'viewer' })).error.code).toBe('token_name_taken');
    const { runId } = await launch(user, ASK);
    const env = { ...user.env, BELAY_URL: server.url, BELAY_TOKEN: tokens.operator };
    expect((await user.belay(['deny', (await user.prompt(runId)).id], { env })).code).toBe(0);
    const [{ data }] = await eventsOf(user, runId, 'DecisionMade');
    expect(data.actor).toMatchObject({ name: 'otto', role: 'operator' });
  });

  it('takes its sessions, links, sockets and hand with it when it is revoked', async () => {
    const token = await addToken(user, 'rita', 'operator');
    const session = await signIn(token);
    const { url } = (await ask(server, token, 'POST', '/api/sign-in-links')).json;
    expect(url).toMatch(/^https:\/\/belay\.example\/#code=/);
    const browser = await connect(server, undefined, { protocols: ['belay', `bearer.${session}`] });
    expect(browser.socket.protocol).toBe('belay');
    const sockets = [browser, await watch(server, token), await attach(server, session, idle, { hold: true })];
    await user.agent(idle.runId, ({ holder }) => holder === 'rita');

    await user.json('token', 'revoke', 'rita');
    await Promise.all(sockets.map(({ closed }) => closed));
    for (const { heard } of sockets) expect(heard.at(-1)).toMatchObject({ type: 'refused', code: 'unauthorized' });
    await user.agent(idle.runId, ({ holder }) => holder === null);
    for (const secret of [token, session, url.split('=')[1]]) {
      expect((await ask(server, secret, 'GET', '/api/me')).status).toBe(401);
      expect((await ask(server, secret, 'POST', '/api/session')).status).toBe(401);
    }
  });

  it('that cannot be checked closes its socket, and is not called wrong', async () => {
    const file = join(user.data, 'tokens.json');
    const sound = readFileSync(file);
    const watcher = await watch(server, tokens.operator);
    writeFileSync(file, '{');
    await watcher.closed;
    writeFileSync(file, sound);
    expect(watcher.heard.at(-1).code).toBe('tokens_unavailable');
  });
});

describe('the gateway', () => {
  const port = () => Number(new URL(server.url).port);
  const statuses = async (headers) => {
    const paths = ['/api/me', '/api/health', '/api/openapi.json', '/', '/index.html'];
    const replies = await Promise.all(paths.map((path) => ask(server, tokens.owner, 'GET', path, { headers })));
    const { socket, status = 101 } = await connect(server, tokens.owner, { headers });
    socket?.close();
    return [status, ...replies.map(({ status }) => status)];
  };

  it.each([
    ['another origin', () => ({ origin: 'http://other.test' })],
    ['the null origin', () => ({ origin: 'null' })],
    ['another local port', () => ({ origin: `http://127.0.0.1:${port() + 1}` })],
    ['the configured name without TLS', () => ({ origin: 'http://belay.example' })],
    ['an unknown host', () => ({ host: `other.test:${port()}` })],
    ['a rebound name', () => ({ host: `other.test:${port()}`, origin: `http://other.test:${port()}` })],
  ])('is shut to %s, on routes, files and the socket', async (_, headers) => {
    expect(await statuses(headers())).toEqual(Array(6).fill(403));
  });

  it.each([
    ['its own page', () => ({ host: `localhost:${port()}`, origin: `http://localhost:${port()}` })],
    ['the configured name', () => ({ host: 'belay.example', origin: 'https://belay.example' })],
  ])('is open to %s', async (_, headers) => {
    const found = await statuses(headers());
    expect(found.slice(0, 4)).toEqual([101, 200, 200, 200]);
    expect(found).not.toContain(403);
  });

  it.each([
    ['an unknown route', '/api/nothing', 404],
    ['a path that cannot be decoded', '/api/runs/%zz', 400],
  ])('checks the origin and then the token of %s, and of a socket there', async (_, path, status) => {
    const statusesFor = async (token, headers) => [
      (await ask(server, token, 'GET', path, { headers })).status,
      (await connect(server, token, { path, headers })).status,
    ];
    expect(await statusesFor('wrong', { origin: 'http://other.test' })).toEqual([403, 403]);
    expect(await statusesFor('wrong')).toEqual([401, 401]);
    expect(await statusesFor(tokens.owner)).toEqual([status, 404]);
  });

  it.each([
    ['a wrong token', () => 'wrong', 401],
    ['a role that may not', () => tokens.viewer, 403],
  ])('refuses %s without waiting for the body', async (_, token, status) => {
    const headers = { authorization: `Bearer ${token()}`, 'content-length': 100 };
    const outgoing = request(`${server.url}/api/runs`, { method: 'POST', headers, agent: false });
    outgoing.flushHeaders();
    const [response] = await once(outgoing, 'response');
    outgoing.destroy();
    expect(response.statusCode).toBe(status);
  });

  it('checks the numbers in a query, and ignores a parameter that it does not know', async () => {
    const list = (query) => ask(server, tokens.viewer, 'GET', `/api/runs?${query}`);
    expect((await list('limit=1&other=x')).json).toHaveLength(1);
    for (const query of ['limit=0', 'limit=1001', 'limit=1.5', 'limit=x', 'limit=', 'limit=1&limit=2'])
      expect([query, (await list(query)).code]).toEqual([query, 'request_invalid']);
  });

  it('takes no token from a URL or a cookie', async () => {
    const query = `?token=${tokens.operator}&access_token=${tokens.operator}`;
    const headers = { cookie: `token=${tokens.operator}` };
    expect((await ask(server, undefined, 'GET', `/api/me${query}`, { headers })).status).toBe(401);
    expect((await connect(server, undefined, { path: `/api/ws${query}`, headers })).status).toBe(401);
    expect((await ask(server, tokens.owner, 'GET', `/api/${tokens.operator}${query}`)).text).not.toContain('belay_');
  });

  it("has by now left no token in the log, nor any in the data folder but the owner's in its file", () => {
    const files = readdirSync(user.data, { recursive: true }).filter((name) =>
      statSync(join(user.data, name)).isFile(),
    );
    const holding = (token) => files.filter((name) => unpacked(join(user.data, name)).includes(token));
    expect(Object.values(tokens).flatMap(holding)).toEqual(['token']);
    expect(statSync(join(user.data, 'tokens.json')).mode & 0o777).toBe(0o600);
    expect(server.stderr).not.toBe('');
    for (const token of Object.values(tokens)) expect(server.stderr).not.toContain(token);
  });
});

it("resumes another person's agent, whose command would get the caller's variables, only if its run is named", async () => {
  const runId = await user.start(['sleep', '600']);
  const resume = async (...flags) => {
    const args = ['start', 'sleep', '--resume', '--json', '--url', server.url, ...flags];
    const { stdout } = await user.belay(args, { env: { ...user.env, BELAY_TOKEN: tokens.launcher } });
    return JSON.parse(stdout).error.code;
  };
  expect([await resume(), await resume('--run', runId)]).toEqual(['agent_unknown', 'agent_still_running']);
});
