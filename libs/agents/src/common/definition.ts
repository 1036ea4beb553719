import type { PromptKind } from '#domain/question';
import type { Adapter } from '#terminal';
import type { PrepareLaunch } from './launch.js';
import type { ProviderDefinition } from './provider.js';
import type { OwnFiles } from './own-files.js';

/** All that Belay knows of one agent. No part is optional, because one that was forgotten could fail open. */
export interface AgentDefinition {
  /** Reads its dialogs off the screen, and knows the keys that answer them. */
  readonly screen: Adapter;
  /** Makes the agent ask before it acts, and opens its channel. Null launches the command as it was given. */
  readonly launch: PrepareLaunch | null;
  readonly channel: ChannelDefinition;
  /** Null if Belay knows of none. Confined, it then starts with an empty home. */
  readonly files: OwnFiles | null;
  /** Null if Belay knows of none. Confined, it then has its real key, and its provider is a prompt like any host. */
  readonly provider: ProviderDefinition | null;
  /** A launch of any other release is warned of, as is every launch of an `untested` agent. */
  readonly testedRelease: TestedRelease | 'untested' | 'not-applicable';
  /** Null if it cannot be given a first message at its launch. A plan then cannot name it. */
  readonly task: TaskDefinition | null;
}

/** A channel is how an agent reports its requests besides drawing them: by callbacks from its hooks, or by an API. */
export interface ChannelDefinition {
  /** The kinds of prompt that it reports. Empty for an agent with no channel. */
  readonly reports: readonly PromptKind[];
  /**
   * True if its dialogs leave out tabs, escape sequences or what those enclose, so that one command can look like
   * another. A command is then exact only if the channel confirms it, and never in a launch that has no channel.
   */
  readonly screenHidesText: boolean;
  /** It has a hook that reports every tool call, and waits for the reply. */
  readonly gates: boolean;
  /** The kinds of dialog in which the key that denies also ends the turn. A message then says why, and starts another. */
  readonly denialEndsTurn: readonly PromptKind[];
}

/** The release that Belay has been run against. */
export interface TestedRelease {
  /** Its name on npm. */
  readonly package: string;
  readonly version: string;
}

/** How the agent takes a task of a plan. */
export interface TaskDefinition {
  /** The last arguments of its command line, which start an interactive session with this message. */
  readonly firstMessage: (message: string) => string[];
  /** The flag that sets how much the model reasons, if it has one. Its entry in the registry must say so too. */
  readonly effortFlag?: string;
  /**
   * For each grant, the flag that withholds it, whatever the user's own settings allow. Null where no flag can, and
   * `launch` must withhold it instead.
   */
  readonly withholdingFlags: Readonly<Record<'edit' | 'command', string | null>>;
}
