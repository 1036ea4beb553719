import {
  PROTOCOL_VERSION,
  RequestError,
  type ClientContext,
  type McpServer,
  type NewSessionResponse,
  type SessionConfigOption,
} from '@agentclientprotocol/sdk';
import { describeError } from '#platform/errors';
import type { ClientSetup } from '../messages.js';

/** The ids under which agents offer a mode that asks before each command and edit. */
const ASKING_MODES = ['default', 'manual', 'approve', 'read-only'];
/** These are left as they are but never chosen, since in some agents they forbid all work. */
const CAREFUL_MODES = [...ASKING_MODES, 'plan', 'ask'];
const AUTH_CODES = [-32000, 401];

export const HOW_TO_START =
  'Check that the command starts an ACP agent, as "gemini --acp" and "opencode acp" do, and that it works by itself.';

export interface Session {
  readonly sessionId: string;
  /** The name that the agent gives itself. */
  readonly agentName: string;
  /** The model that it was set to, or that it began with, if it says. */
  readonly model: string | null;
  /** Call with the agent's new mode. Puts it back into one that asks. */
  keepAsking(mode: string): Promise<void>;
}

/** Opens a session in a mode that asks. Throws an error that names the cause and the fix. */
export async function openSession(
  agent: ClientContext,
  { model, setsMode, toolServer }: ClientSetup,
  warn: (warning: string) => void,
): Promise<Session> {
  // With no capabilities, the agent reads files and runs commands itself, and so asks as it would in its own terminal.
  const { protocolVersion, agentInfo } = await agent
    .request('initialize', { protocolVersion: PROTOCOL_VERSION, clientCapabilities: {} })
    .catch(failing('The program did not answer as an ACP agent', HOW_TO_START));
  if (protocolVersion !== PROTOCOL_VERSION)
    throw new Error(
      `The agent speaks version ${protocolVersion} of ACP, and Belay speaks version ${PROTOCOL_VERSION}. Use a release of the agent that has version ${PROTOCOL_VERSION}.`,
    );
  const mcpServers: McpServer[] = toolServer
    ? [{ name: toolServer.name, command: toolServer.command, args: [...toolServer.args], env: [] }]
    : [];
  const opened = await agent
    .request('session/new', { cwd: process.cwd(), mcpServers })
    .catch(failing('The agent could not open a session', 'Check that it works by itself in this folder.'));
  const { sessionId } = opened;
  if (model !== null)
    await setModel(agent, opened, model).catch(
      failing(`The agent did not take the model "${model}"`, "Name one that it offers, or leave out the task's model."),
    );

  const modes = modesOf(agent, opened);
  const keepAsking = async (mode: string | undefined) => {
    if (!setsMode || CAREFUL_MODES.includes(mode ?? '')) return;
    const asking = ASKING_MODES.find((id) => modes.offered.includes(id));
    if (asking === undefined) {
      warn(
        "The agent offers no mode that is known to ask, so it may act without asking. Check the agent's own permission settings.",
      );
      return;
    }
    await modes
      .set(asking)
      .catch(
        failing(`The agent did not take the mode "${asking}", in which it asks`, 'Allow that mode in its settings.'),
      );
    warn(`The agent was put into its mode "${asking}", so that it asks before it acts.`);
  };
  await keepAsking(modes.current);
  const offered = opened.configOptions?.find(({ category }) => category === 'model');
  const current = offered?.type === 'select' ? offered.currentValue : null;
  return { sessionId, agentName: agentInfo?.name ?? '', model: model ?? current, keepAsking };
}

/** An agent offers its modes as such, or as one of its options. */
function modesOf(agent: ClientContext, { sessionId, modes, configOptions }: NewSessionResponse) {
  const option = configOptions?.find(({ category }) => category === 'mode');
  if (modes || option?.type !== 'select') {
    const set = (modeId: string): Promise<unknown> => agent.request('session/set_mode', { sessionId, modeId });
    return { current: modes?.currentModeId, offered: modes?.availableModes.map(({ id }) => id) ?? [], set };
  }
  const offered = option.options.flatMap((each) => ('group' in each ? each.options : each)).map(({ value }) => value);
  return { current: option.currentValue, offered, set: (value: string) => setOption(agent, sessionId, option, value) };
}

function setModel(agent: ClientContext, { sessionId, configOptions }: NewSessionResponse, modelId: string) {
  const option = configOptions?.find(({ category }) => category === 'model');
  // The method is from a draft of the protocol, and Gemini CLI has no other.
  return option
    ? setOption(agent, sessionId, option, modelId)
    : agent.request('session/set_model', { sessionId, modelId });
}

function setOption(
  agent: ClientContext,
  sessionId: string,
  { id }: SessionConfigOption,
  value: string,
): Promise<unknown> {
  return agent.request('session/set_config_option', { sessionId, configId: id, value });
}

function failing(what: string, fix: string) {
  return (cause: unknown): never => {
    throw new Error(explain(cause, what, fix), { cause });
  };
}

/** Agents give a refused key under several codes, and some only in words. */
export function explain(error: unknown, what: string, fix: string): string {
  const { code = 0, data } = error instanceof RequestError ? error : {};
  const details = typeof data === 'object' && data !== null && 'details' in data ? data.details : undefined;
  const said = [describeError(error), ...(typeof details === 'string' ? [details] : [])]
    .join(': ')
    .replace(/\.?\s*$/, '');
  const needsSignIn = AUTH_CODES.includes(code) || /\b401\b|unauthori[sz]ed|authenticat|api.key/i.test(said);
  return `${what}: ${said}. ${needsSignIn ? "Sign in with the agent's own command, or set a valid API key in its environment, and start it again." : fix}`;
}
