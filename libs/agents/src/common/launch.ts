import type { Clock } from '#domain/clock';
import type { LaunchSpec } from '#domain/launch';
import type { PromptKind } from '#domain/question';
import type { AgentRequest } from '#terminal';

export interface RequestListener {
  requested(request: AgentRequest): void;
  /** The agent has ended the request by itself. */
  withdrawn(request: AgentRequest): void;
  /** The agent says that it has finished. A hook of the user's may yet make it go on. */
  turnEnded(message: string | undefined): void;
  /** Its turn is under way or has broken off, so an earlier word of its end no longer holds. */
  turnUnfinished(): void;
}

/** What a channel may use for one launch. */
export interface LaunchContext {
  readonly clock: Clock;
  readonly listener: RequestListener;
  /** Resolves when the agent is first seen to be idle. */
  readonly inputShown: Promise<void>;
  /** The folder in which the agent says that a command will run, unless that is where it was launched. */
  readonly elsewhere: (folder: unknown) => string | undefined;
  /** Writes a file that only this user can read and that goes with the process. Returns its path. */
  privateFile(name: string, content: string): Promise<string>;
  /** Makes a new folder under `parent` that goes with the process. */
  temporaryFolder(parent: string, prefix: string): Promise<string>;
  /** Runs when the process has ended, or could not be started. */
  onClose(action: () => void): void;
}

/** A launch, changed so that the agent asks, and tells us what it asks. */
export interface PreparedLaunch extends Pick<LaunchSpec, 'argv' | 'env'> {
  readonly warnings: readonly string[];
  /** The kinds of dialog for which a request will come. Empty without a channel. */
  readonly reports: readonly PromptKind[];
  /** For a task: whether the channel will say when the agent's turn has ended. */
  readonly reportsTurns?: boolean | undefined;
  /** For a task: whether the channel sends its prompt and model, so that the command line must not. */
  readonly sendsTask?: boolean;
}

/** Its message is the whole reason, fit for a user. */
export class LaunchRefused extends Error {}

export type PrepareLaunch = (spec: LaunchSpec, context: LaunchContext) => Promise<PreparedLaunch>;

/** A launch whose prompts are read from the screen alone. */
export function withoutChannel(
  { argv, env }: Pick<LaunchSpec, 'argv' | 'env'>,
  warnings: readonly string[],
  why: string,
): PreparedLaunch {
  const warning = `Prompts are read from the screen alone, which cannot vouch for every command: ${why}.`;
  return { argv, env, warnings: [...warnings, warning], reports: [] };
}

export const AGENT_NOT_NAMED =
  "no word of the command names the agent. Give a wrapper script the agent's name, and have it pass its arguments on";

export function neverAsksWarning(cause: string): string {
  return `Launched with ${cause}, so the agent acts without asking and neither the policy nor a person sees those actions.`;
}

/** A proxy would see every command, and could not reach our loopback anyway. */
export function bypassingProxy(env: LaunchSpec['env']): LaunchSpec['env'] {
  if (!Object.keys(env).some((name) => /^(?:https?|all)_proxy$/i.test(name))) return env;
  const exempt = env.no_proxy ?? env.NO_PROXY;
  const hosts = exempt === '*' ? exempt : [exempt, '127.0.0.1'].filter(Boolean).join(',');
  return { ...env, no_proxy: hosts, NO_PROXY: hosts };
}
