import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { RequestMethod } from '@nestjs/common';
import { Validator } from '@seriousme/openapi-schema-validator';
import { AllowedFor } from '../../../apps/gateway/src/auth/auth.decorator.js';
import { GatewayModule } from '../../../apps/gateway/src/gateway.module.js';
import { useInstallation } from '../../support/belay.js';
import { ask, attach, launchBody, untilEnded, watch } from '../../support/gateway.js';
import { DOCUMENT, problemsUnder, ROUTES } from '../../support/openapi.js';

const user = useInstallation({ shared: true });
beforeAll(() => user.up(user.config({ agents: [{ id: 'idle', command: ['sleep', '600'] }] })));

it('is what `npm run openapi` would write, is valid, and is served with no token', async () => {
  const script = fileURLToPath(new URL('../../../scripts/openapi.js', import.meta.url));
  expect((await promisify(execFile)(process.execPath, [script, '--check'])).stderr).toBe('');
  expect(await new Validator().validate(JSON.parse(JSON.stringify(DOCUMENT)))).toEqual({ valid: true });
  expect((await ask(user.server, undefined, 'GET', '/api/openapi.json')).json).toEqual(DOCUMENT);
});

it('has every route that Nest serves, with who may call it', () => {
  const controllersOf = (module) => [
    ...(Reflect.getMetadata('controllers', module) ?? []),
    ...(Reflect.getMetadata('imports', module) ?? []).flatMap(controllersOf),
  ];
  const served = controllersOf(GatewayModule).flatMap((controller) =>
    Object.values(Object.getOwnPropertyDescriptors(controller.prototype))
      .map(({ value }) => value)
      .filter((handler) => Reflect.hasMetadata('method', handler))
      .map((handler) => {
        const parts = [controller, handler].map((each) => Reflect.getMetadata('path', each));
        const path = parts.filter((part) => part !== '/').join('/');
        const method = RequestMethod[Reflect.getMetadata('method', handler)];
        return [`${method} /${path.replaceAll(/:(\w+)/g, '{$1}')}`, Reflect.getMetadata(AllowedFor.KEY, handler)];
      }),
  );
  expect(new Map(served)).toEqual(new Map([...ROUTES].map(([route, operation]) => [route, operation['x-audience']])));
});

it('describes what every route and the socket really take and give', async () => {
  const { server } = user;
  const values = { agent: 'agent', name: 'ann' };
  const called = new Set();
  const call = async (route, body, code, token = server.token) => {
    const [method, path] = route.split(' ');
    const { requestBody, responses } = ROUTES.get(route);
    const filled = path.replaceAll(/\{(\w+)\}/g, (_, name) => values[name]);
    const reply = await ask(server, token, method, filled, { body });
    const { $ref, ...response } = responses[reply.status];
    const { content } = $ref ? DOCUMENT.components.responses[$ref.split('/').at(-1)] : response;
    const problems = [
      ...(body ? problemsUnder(requestBody.content['application/json'].schema, body) : []),
      ...problemsUnder(content[reply.headers['content-type'].split(';')[0]].schema, reply.json ?? reply.text),
    ];
    expect({ route, code: reply.code, problems }).toEqual({ route, code, problems: [] });
    called.add(route);
    return reply.json;
  };
  const getAll = async (pattern) => {
    for (const route of ROUTES.keys()) if (pattern.test(route)) await call(route);
  };

  const watcher = await watch(server);
  const script = '[ -e asked ] || { touch asked; read -r -p "Go? [y/N] "; }; exec cat';
  values.run = (await call('POST /api/runs', launchBody(user, script, { size: { cols: 80, rows: 24 } }))).runId;
  values.id = (await user.prompt(values.run)).id;
  const terminal = await attach(server, server.token, { runId: values.run, agentId: 'agent' });
  await watcher.sees(({ prompts, present }) => prompts.length === 1 && present.length === 2);
  await call('POST /api/tokens', { name: 'ann', role: 'viewer' });
  await getAll(/^GET (?!.*(deliveries|plan))/);
  const allowed = await call('POST /api/prompts/{id}/answer', { decision: 'allow', remember: 'project' });
  await call('GET /api/policy/remembered');
  values.id = allowed.remembered[0].id;
  await call('POST /api/policy/remembered/{id}/forget');
  values.id = allowed.deliveryId;
  await call('POST /api/deliveries/{id}/resolve', { as: 'written' }, 'delivery_unknown');
  await call('POST /api/runs/{run}/policy', { config: { path: '/policy.yaml', text: 'policies: {profile: strict}' } });
  for (const path of ['policy', 'runs/{run}/agents/{agent}/policy'])
    await call(`POST /api/${path}/check`, { command: 'ls | wc' });
  const draft = { text: '"policies": {"default_action": "deny"}' };
  await call('POST /api/policy/backtest', draft);
  const { version } = await call('GET /api/policy/source');
  await call('POST /api/policy/source', { text: '"policies": {}', version, reload: [values.run] });
  await call('POST /api/runs/{run}/thaw', undefined, 'not_frozen');
  await call('POST /api/runs/{run}/agents/{agent}/stop');
  await call('POST /api/runs/{run}/agents/{agent}/start', {});
  await call('POST /api/runs/{run}/agents/{agent}/restart');
  await call('POST /api/runs/{run}/agents/{agent}/lines', { text: 'hello' });
  await call('POST /api/runs/{run}/end');
  await untilEnded(user, values.run);
  await getAll(/^GET .*(\{run\}(?!\/plan)|deliveries|statistics)/);
  const tasks = [{ id: 'wait', shell: 'sleep 600', writes: false }];
  const plan = { path: `${user.cwd}/plan.yaml`, text: JSON.stringify({ name: 'waiting', tasks }) };
  values.run = (await call('POST /api/plans', { plan, cwd: user.cwd, env: user.env })).runId;
  for (const action of ['pause', 'unpause']) await call(`POST /api/runs/{run}/${action}`);
  await getAll(/^GET .*(plan|last-words|events)$/);
  await call('POST /api/runs/{run}/abandon');
  values.agent = 'idle';
  await user.api(`/api/runs/${server.runId}/end`, {});
  await untilEnded(user, server.runId);
  await call('POST /api/configured-agents/{agent}/start');
  await call('POST /api/session/end', undefined, undefined, (await call('POST /api/session')).token);
  for (const path of ['sign-in-links', 'tokens/{name}/revoke']) await call(`POST /api/${path}`);
  await call('POST /api/sign-in/start', undefined, 'sign_in_failed');
  await call('POST /api/sign-in/finish', { ticket: '', query: '' }, 'sign_in_failed');
  await call('POST /api/notice/prompt', { pass: '' }, 'notice_stale');
  await call('POST /api/notice/answer', { pass: '', decision: 'deny' }, 'notice_stale');
  expect(called).toEqual(new Set(ROUTES.keys()));

  terminal.send({ type: 'watch' });
  await terminal.closed;
  await watcher.hears(({ type }) => type === 'pulse');
  watcher.socket.close();
  const heard = [...watcher.heard, ...terminal.heard];
  expect(new Set(heard.map(({ type }) => type))).toEqual(
    new Set(['overview', 'pulse', 'attached', 'output', 'exit', 'refused']),
  );
  expect(problemsUnder({ type: 'array', items: DOCUMENT['x-socket'].sends }, heard)).toEqual([]);
});

it.each([
  ['POST /api/tokens', { name: 'two words', role: 'viewer' }],
  ['POST /api/tokens', { name: 'ann', role: 'admin' }],
  ['POST /api/tokens', { name: 'ann', role: 'viewer', more: 1 }],
  ['POST /api/runs', { cwd: 'relative', env: {} }],
  ['POST /api/runs', { cwd: '/', env: {}, command: { argv: [] } }],
  ['POST /api/runs', { cwd: '/', env: {}, command: { argv: ['true'], labels: ['two words'] } }],
  ['POST /api/runs', { cwd: '/', env: {}, command: { argv: ['true'] }, size: { cols: 1, rows: 1 } }],
])('and the server agree that %s does not take %j', async (route, body) => {
  expect(problemsUnder(ROUTES.get(route).requestBody.content['application/json'].schema, body)).not.toEqual([]);
  expect((await ask(user.server, user.server.token, ...route.split(' '), { body })).code).toBe('request_invalid');
});
