import type { Server, Socket } from 'node:net';
import { ModelProviders, reroute } from '#agents';
import type { LaunchSpec } from '#domain/launch';
import { destinationOfUrl, hostAndPort, type Destination } from '#domain/network';
import type { NetworkRecord } from '#domain/sandbox/record';
import type { ConnectionListener } from '../ports/agent-process.js';
import { homeOf } from '../sandbox/roots.js';
import type { Sandbox } from '../sandbox/sandbox.js';
import { Forwarder } from './forward.js';
import { keyEndpoint } from './key-endpoint.js';
import { localPortServer } from './local-port.js';
import type { OwnPorts } from './own-ports.js';
import { proxyServer } from './proxy.js';
import { Router, type FindRoute } from './router.js';
import { PROXY_VARIABLE, UpstreamProxies } from './upstream.js';

/** Both are the same in every sandbox, since copies of an agent's settings name them and outlast a launch. */
const PROXY_PORT = 61_080;
const KEYS_PORT = 61_081;
const PROXY = `http://127.0.0.1:${PROXY_PORT}`;
/** These are the sandbox's own, where its test servers listen. */
const NO_PROXY = 'localhost,127.0.0.1,::1';
const PROXY_VARIABLES = {
  ...{ http_proxy: PROXY, https_proxy: PROXY, no_proxy: NO_PROXY },
  ...{ HTTP_PROXY: PROXY, HTTPS_PROXY: PROXY, NO_PROXY },
  NODE_USE_ENV_PROXY: '1',
};
const HTTPS_PORT = 443;

export interface NetworkParts {
  readonly connections: ConnectionListener;
  readonly ownPorts: OwnPorts;
  /** The runner's own variables. */
  readonly environment: LaunchSpec['env'];
}

export interface SandboxNetwork {
  /** The launch with no real key in it. */
  readonly spec: LaunchSpec;
  /** For each further text that the agent is given. */
  readonly forInside: (text: string) => string;
  readonly record: NetworkRecord;
  readonly warnings: readonly string[];
}

/** Gives a sandbox its ways out: the proxy, the endpoint that adds its keys, and the local ports that were opened. */
export async function connectSandbox(
  sandbox: Sandbox,
  given: LaunchSpec,
  { connections, ownPorts, environment }: NetworkParts,
): Promise<SandboxNetwork> {
  const { ports, hasUntrustedVariables } = sandbox.settings;
  const providers = new ModelProviders(`http://127.0.0.1:${KEYS_PORT}`);
  const agent = await reroute(given, homeOf(given), providers);
  const chosen = hasUntrustedVariables
    ? undefined
    : new UpstreamProxies({ ...given.env, ...agent.variablesInSettings });
  const upstream = chosen?.host ? chosen : new UpstreamProxies(environment);
  const router = new Router({ connections, upstream, ownPorts });
  const isAmong = (hosts: readonly string[], { host, port }: Destination) =>
    port === HTTPS_PORT && hosts.includes(host);
  const standingOfProvider = (destination: Destination) =>
    hasUntrustedVariables ? (isAmong(agent.vendorHosts, destination) ? 'open' : undefined) : 'chosen';
  if (hasUntrustedVariables) {
    // Its variables could name any address, and the runner's files may hold a key that is not the caller's.
    const callers = [...given.argv, ...Object.values(given.env)].join('\n');
    const isVendor = ({ protocol, host }: URL) => protocol === 'https:' && agent.vendorHosts.includes(host);
    providers.sendOnly((url, key) => isVendor(url) || callers.includes(key));
  }
  const toProvider: FindRoute = (request) =>
    router.route({ ...request, standing: standingOfProvider(request.destination) });
  const toAnyHost: FindRoute = (request) =>
    router.route({
      ...request,
      standing: isAmong(agent.openHosts, request.destination) ? 'open' : undefined,
      ownCall: agent.ownCalls.get(request.destination.host),
    });

  const forwarder = new Forwarder();
  sandbox.onClose(() => forwarder.close());
  serve(sandbox, 'proxy', PROXY_PORT, proxyServer(toAnyHost, forwarder));
  if (providers.urls.length > 0) serve(sandbox, 'model', KEYS_PORT, keyEndpoint(providers, toProvider, forwarder));
  for (const port of ports) {
    if (await ownPorts.includeLocal(port))
      throw new Error(`Port ${port} is Belay's own, which no confined agent may reach. Remove it from sandbox.ports.`);
    serve(sandbox, 'local port', port, localPortServer(port, router));
  }
  sandbox.setVariables(PROXY_VARIABLES);
  sandbox.rewriteHomeFiles((path, text) => providers.forInside(agent.edits[path]?.(text) ?? text));

  // The user's own proxy may have a password in its URL.
  const kept = Object.entries(agent.spec.env).filter(([name]) => !PROXY_VARIABLE.test(name));
  const unasked = providers.urls.flatMap((url) => destinationOfUrl(url) ?? []).filter(standingOfProvider);
  return {
    spec: { ...agent.spec, env: Object.fromEntries(kept) },
    forInside: (text) => providers.forInside(text),
    warnings: agent.warnings,
    record: {
      providers: [...new Set(unasked.map(hostAndPort))],
      openHosts: agent.openHosts.map((host) => hostAndPort({ host, port: HTTPS_PORT })),
      ports,
      upstreamProxy: upstream.host ?? null,
    },
  };
}

function serve(sandbox: Sandbox, name: string, port: number, server: Server): void {
  const sockets = new Set<Socket>();
  server.on('connection', (socket) => sockets.add(socket.once('close', () => sockets.delete(socket))));
  // A failed accept must not end the runner.
  server.on('error', () => undefined);
  sandbox.loopback.listen(name, server, port);
  sandbox.onClose(() => sockets.forEach((socket) => socket.destroy()));
}
