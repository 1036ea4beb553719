import type { JsonObject } from '../common/json.js';

export interface PluginSettings {
  /** Where Belay takes callbacks. */
  readonly url: string;
  /**
   * What the plugin does with permission requests. It leaves them to another channel (`ignore`), passes them on while
   * their dialog is shown (`relay`), or also keeps `opencode run` from rejecting them meanwhile (`hold`).
   */
  readonly requests: 'ignore' | 'relay' | 'hold';
  /** The keys of the global `permission` that Belay added, and of an agent's. */
  readonly added: { readonly global: readonly string[]; readonly agent: readonly string[] };
  /** The rules that replace those, by agent. `*` stands for any other agent. */
  readonly asks: Readonly<Record<string, JsonObject>>;
  /** The variables that Belay set for OpenCode alone, with the values that its commands should see. */
  readonly commandEnv: Readonly<Record<string, string>>;
}

/** The module that OpenCode loads for one launch. It runs in OpenCode's own runtime, and needs nothing installed. */
export const pluginSource = (settings: PluginSettings): string => String.raw`import { connect } from 'node:net';

const { url, requests, added, asks, commandEnv } = ${JSON.stringify(settings)};
const { port, pathname } = new URL(url);
const loadedAt = Date.now();
const BLOCKED = 'Belay could not judge this call, so it was not run.';

// A bare socket, since fetch gives up after minutes and a person may take hours.
function post(payload, signal) {
  return new Promise((resolve, reject) => {
    const body = Buffer.from(JSON.stringify(payload));
    const chunks = [];
    const socket = connect(Number(port), '127.0.0.1');
    signal?.addEventListener('abort', () => socket.destroy());
    socket.on('data', (chunk) => chunks.push(chunk)).on('error', reject);
    socket.on('close', () => resolve(Buffer.concat(chunks).toString()));
    socket.write('POST ' + pathname + ' HTTP/1.0\r\ncontent-length: ' + body.length + '\r\n\r\n');
    socket.write(body);
  }).then((response) => JSON.parse(/^HTTP\/1\.[01] 200 .*?\r\n\r\n(.*)\n$/s.exec(response)[1]));
}

export const Belay = async ({ client, directory, worktree }) => {
  const subagents = new Set();
  // The calls that Belay holds, and the requests that have not been granted, by their ids.
  const held = new Map();
  const ungranted = new Map();
  const reports = new Set();
  // The model of each reply since the launch. A fork announces copies of older ones.
  const models = new Map();
  let mcpServers = [];

  function report(payload) {
    const sent = post(payload).catch(() => {}).finally(() => reports.delete(sent));
    reports.add(sent);
    return sent;
  }

  async function asked(request) {
    const { id, sessionID, tool } = request;
    const waiting = new AbortController();
    ungranted.set(id, { sessionID, callID: tool?.callID, waiting });
    if (requests === 'ignore') return;
    const answered = post({ event: 'asked', request, mcpServers }, waiting.signal).catch(() => ({}));
    // "opencode run" rejects each request of its own sessions. Should it still see this one, it allows no more.
    if (requests === 'hold') request.sessionID += '-' + id;
    const { reply = requests === 'hold' ? 'reject' : undefined, message } = await answered;
    if (reply && !waiting.signal.aborted)
      await client._client.post({ url: '/permission/' + id + '/reply', body: { reply, message } });
  }

  function failed({ sessionID, callID, state }) {
    const hold = held.get(sessionID + '/' + callID);
    const refused = [...ungranted].filter(([, it]) => it.sessionID === sessionID && it.callID === callID);
    for (const [id, { waiting }] of refused) {
      ungranted.delete(id);
      waiting.abort();
    }
    held.delete(sessionID + '/' + callID);
    hold?.abort();
    const isRefused = hold !== undefined || refused.length > 0;
    const isInterrupted = state.metadata?.interrupted;
    return report({ event: 'failed', sessionID, callID, isRefused, isInterrupted, error: state.error.slice(0, 100) });
  }

  return {
    // Only here are all agents known. An agent's own rules come last, and so outrank Belay's.
    config(config) {
      mcpServers = Object.keys(config.mcp ?? {});
      config.agent ??= {};
      for (const name of new Set(['build', 'general', ...Object.keys(asks), ...Object.keys(config.agent)])) {
        if (name === '*') continue;
        const own = Object.entries(config.agent[name]?.permission ?? {}).filter(([key]) => !added.agent.includes(key));
        const permission = { ...(Object.hasOwn(asks, name) ? asks[name] : asks['*']), ...Object.fromEntries(own) };
        config.agent[name] = { ...config.agent[name], permission };
      }
      for (const key of added.global) if (config.permission?.[key] === 'ask') delete config.permission[key];
      report({ event: 'loaded' });
    },
    async 'tool.execute.before'({ tool, sessionID, callID }, { args }) {
      const hold = new AbortController();
      held.set(sessionID + '/' + callID, hold);
      const call = { tool, sessionID, callID, args, directory, worktree, mcpServers, subagent: subagents.has(sessionID) };
      const { reply, message } = await post({ event: 'before', ...call }, hold.signal).catch(() => ({}));
      if (reply !== 'once' || hold.signal.aborted) throw new Error(message ?? BLOCKED);
      held.delete(sessionID + '/' + callID);
    },
    'tool.execute.after': ({ tool, sessionID, callID }, result) =>
      report({ event: 'after', tool, sessionID, callID, exit: result?.metadata?.exit, isError: result?.isError,
        printed: tool === 'bash' ? result?.output : undefined }),
    'chat.message': ({ sessionID }) => void (subagents.has(sessionID) || report({ event: 'message', sessionID })),
    'shell.env': (_, { env }) => void Object.assign(env, { ...commandEnv, ...env }),
    async event({ event: { type, properties } }) {
      const { info, part, requestID, reply, sessionID, error } = properties;
      try {
        if (type === 'permission.asked') await asked(properties);
        if (type === 'permission.replied') ungranted.get(requestID)?.waiting.abort();
        if (type === 'permission.replied' && reply !== 'reject') ungranted.delete(requestID);
        if (type.startsWith('session.') && info?.parentID) subagents.add(info.id);
        if (type === 'message.part.updated' && part.state?.status === 'error') await failed(part);
        if (type === 'message.updated' && info.role === 'assistant' && info.time.created >= loadedAt) {
          if (info.time.completed) models.delete(info.id);
          else models.set(info.id, info.providerID + '/' + info.modelID);
        }
        if (type === 'message.part.updated' && part.type === 'step-finish' && models.has(part.messageID))
          report({ event: 'step', id: part.id, model: models.get(part.messageID), tokens: part.tokens, cost: part.cost });
        if (type === 'session.status' && properties.status.type === 'retry') report({ event: 'retry' });
        if (type === 'session.error' && !subagents.has(sessionID) && error.name !== 'MessageAbortedError')
          report({ event: 'error', name: error.name, status: error.data?.statusCode });
      } catch {
        // OpenCode does not wait for this hook, and would print the failure into its own output.
      }
    },
    dispose: () => Promise.all(reports),
  };
};
`;
