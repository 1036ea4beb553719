import type { Clock } from '#domain/clock';
import type { LaunchSpec } from '#domain/launch';
import type { Notes } from '#platform/notes';
import type { AgentRequest } from '#terminal';
import type { CallListener } from './calls.js';
import type { AgentPlace } from './place.js';
import type { UsageListener } from './usage-listener.js';

/** Receives what an agent reports over its channel. */
export interface RequestListener {
  requested(request: AgentRequest): void;
  /** The agent has ended the request by itself. */
  withdrawn(request: AgentRequest): void;
  /** The agent says that its turn is over. A hook in the user's own settings may still make it continue. */
  turnEnded(message: string | undefined): void;
  /** The agent's turn is under way or has failed, which cancels an earlier `turnEnded`. */
  turnUnfinished(): void;
}

/** How an agent starts `belay mcp`. */
export interface ToolServer {
  readonly name: string;
  readonly command: string;
  readonly args: readonly string[];
  /** The file among `args` that tells whose tools they are. */
  readonly channel: string;
  /** For the agent's own limit on a call, which may wait for a plan or a person. */
  readonly timeoutMs: number;
}

/**
 * What an agent's definition may use to prepare one launch. A runner that takes a live agent over prepares its launch
 * again, and uses only what that serves and follows: the command and the files are thrown away.
 */
export interface LaunchContext {
  readonly clock: Clock;
  readonly listener: RequestListener;
  readonly calls: CallListener;
  readonly usage: UsageListener;
  /** A limit on its spend must be kept, so its usage is wanted at once. */
  readonly limited: boolean;
  readonly place: AgentPlace;
  /** For whatever must be the same when the launch is prepared again, such as a password. */
  readonly notes: Notes;
  /** A process that lives for as long as the agent may. */
  readonly ownerPid: number;
  /** The agent runs one job with no terminal interface, so it draws no dialogs. */
  readonly headless: boolean;
  /** Resolves when the agent is first seen to be idle. */
  readonly inputShown: Promise<void>;
  /** Takes the folder in which the agent says that a command will run, and drops it if the agent was launched there. */
  readonly ifOtherFolder: (folder: unknown) => string | undefined;
  /** Writes a file that only this user can read, with any `beside` it, until the agent exits. Returns the agent's path. */
  privateFile(name: string, content: string, beside?: Readonly<Record<string, string>>): Promise<string>;
  /** Makes a new folder that the agent finds under `parent` until it exits. Returns the path at which to fill it. */
  temporaryFolder(parent: string, prefix: string): Promise<string>;
  /** Call once, and add the result to the agent's own MCP servers. Undefined if it is to get no tools from Belay. */
  toolServer(): Promise<ToolServer | undefined>;
  /** Runs the action whenever the agent is seen to become idle. */
  onIdle(action: () => void): void;
  /** Runs the action if this launch was prepared again, once the listeners may be called. */
  onResume(action: () => void): void;
  /** Runs the action when the agent has exited, or could not be started. */
  onClose(action: () => void): void;
}

export type ProofDue = 'launch' | 'idle' | 'working';

/** A launch, changed so that the agent asks before it acts, and reports its requests if it can. */
export interface PreparedLaunch extends Pick<LaunchSpec, 'argv' | 'env'> {
  readonly warnings: readonly string[];
  /** Whether the agent's channel could be opened for this launch. */
  readonly hasChannel: boolean;
  /**
   * When the hook that reports tool calls will have called in: soon after the `launch`, once the agent is first `idle`,
   * or once it is first `working`. `unneeded` is for a command that runs no model, such as `--version`. It is left out
   * if the hook could not be set up, and a warning then says why.
   */
  readonly gate?: ProofDue | 'unneeded' | undefined;
  /** Whether its usage will be reported as it works. */
  readonly isMetered?: boolean;
  /** For a task: whether the channel will say when the agent's turn has ended. */
  readonly reportsTurns?: boolean | undefined;
  /** For a task: whether the channel sends its prompt and model, so that the command line must not. */
  readonly sendsTask?: boolean;
}

/** A launch that must not happen. The message is shown to the user as it is. */
export class LaunchRefused extends Error {}

export type PrepareLaunch = (spec: LaunchSpec, context: LaunchContext) => PreparedLaunch | Promise<PreparedLaunch>;

/** Exempts 127.0.0.1 from any proxy, which would see every command and could not reach the channel anyway. */
export function bypassingProxy(env: LaunchSpec['env']): LaunchSpec['env'] {
  if (!Object.keys(env).some((name) => /^(?:https?|all)_proxy$/i.test(name))) return env;
  const exempt = env.no_proxy ?? env.NO_PROXY;
  const hosts = exempt === '*' ? exempt : [exempt, '127.0.0.1'].filter(Boolean).join(',');
  return { ...env, no_proxy: hosts, NO_PROXY: hosts };
}
