import { rmSync } from 'node:fs';
import { mkdir, mkdtemp, realpath, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { Clock } from '#domain/clock';
import type { LaunchSpec } from '#domain/launch';
import { describeError, ignoringErrors } from '#platform/errors';
import { Notes } from '#platform/notes';
import type { Adapter, ChannelCapabilities } from '#terminal';
import type { Callback } from './common/callbacks/server.js';
import {
  LaunchRefused,
  type LaunchContext,
  type PreparedLaunch,
  type ProofDue,
  type RequestListener,
} from './common/launch.js';
import { unconfinedWith, type AgentPlace } from './common/place.js';
import { taskArguments, taskMessage } from './common/task.js';
import { serveTools } from './common/callbacks/tool-server.js';
import { versionWarning } from './common/versions.js';
import { commandOf } from './find-agents.js';
import { isHeadless } from './headless.js';
import { adapterNamed } from './known-agents.js';
import { loadAgent } from './registry.js';
import { withoutGateWarning } from './unreachable.js';
import { unwrap } from './unwrap.js';
import type { PromptKind } from '#domain/question';
import type { Coverage } from '#domain/run/model/action';
import type { CallListener } from './common/calls.js';
import type { UsageListener } from './common/usage-listener.js';

export interface Launch extends Omit<PreparedLaunch, 'hasChannel' | 'sendsTask' | 'gate' | 'isMetered'> {
  readonly adapter: Adapter;
  readonly channel: ChannelCapabilities;
  readonly headless: boolean;
  /** What a headless task reads on stdin. */
  readonly input: string | undefined;
  /** What Belay sees of the agent until its gate has proved itself. */
  readonly coverage: Coverage;
  /** `missing` if the agent has a gate that could not be set up. Undefined if it has none, or needs none. */
  readonly gate: ProofDue | 'missing' | undefined;
  readonly denialEndsTurn: readonly PromptKind[];
  /** Call whenever the agent is seen to become idle. */
  idle(): void;
  /** For a launch that was prepared again: begins to serve, and first reports each callback that still waits. */
  goOn(): void;
  /** Closes the channel and removes its files. */
  close(): void;
}

export interface LaunchOptions {
  readonly clock: Clock;
  /** Where files that hold the channel's address are written. */
  readonly privateDir: string;
  readonly listener: RequestListener;
  readonly calls?: CallListener;
  readonly usage?: UsageListener;
  /** Takes the requests of `belay mcp`. Without it the agent is not given that server. */
  readonly tools?: ((callback: Callback) => void) | undefined;
  readonly inputShown?: Promise<void>;
  readonly place?: AgentPlace | undefined;
  /** Changes each private file, which may be a copy of the user's settings. */
  readonly forInside?: ((text: string) => string) | undefined;
  /** The agent will not be started and only the warnings are wanted, so nothing is written outside `privateDir`. */
  readonly dryRun?: boolean;
  /** These let the next runner prepare the launch again. They are cleared when it is closed. */
  readonly notes?: Notes | undefined;
  /** An earlier runner launched the agent, with these notes. */
  readonly isResumed?: boolean | undefined;
  readonly ownerPid?: number | undefined;
}

const ignore = () => undefined;
const DEAF: CallListener = {
  gateProved: ignore,
  conversing: ignore,
  called: ignore,
  callEnded: ignore,
  asked: ignore,
  abandoned: ignore,
};

/** Sets up an agent's flags and its channel for one launch, and leaves the user's own settings as they are. */
export async function prepareLaunch(
  given: LaunchSpec,
  {
    clock,
    privateDir,
    listener,
    calls = DEAF,
    tools,
    usage = { spent: ignore, turnFailed: ignore, requestFailed: ignore },
    inputShown = Promise.resolve(),
    place: confined,
    forInside = (text) => text,
    notes = Notes.NONE,
    isResumed = false,
    dryRun = isResumed,
    ownerPid = process.pid,
  }: LaunchOptions,
): Promise<Launch> {
  const agent = await loadAgent(given.adapter);
  const unwrapped = unwrap(given);
  const { spec, unreached } = unwrapped;
  const closers: (() => void)[] = [];
  const onClose = (action: () => void) => closers.push(action);
  const whenResumed: (() => void)[] = [];
  const onResume = (action: () => void) => isResumed && whenResumed.push(action);
  const place = confined ?? unconfinedWith(notes.at('sockets'), onResume);
  const folders = [...(notes.get<string[]>('folders') ?? [])];
  const inUse = folders.length;
  // No agent reads such a folder by then, so one that cannot be removed is harmless.
  const remove = (folder: string) => ignoringErrors(() => rmSync(folder, { recursive: true, force: true }));
  const close = () => {
    closers.splice(0).forEach((action) => action());
    folders.splice(0).forEach(remove);
    notes.clear();
  };
  const newFolder = async (parent: string, prefix: string) => {
    await mkdir(parent, { recursive: true, mode: 0o700 });
    const folder = await mkdtemp(resolve(parent, prefix));
    folders.push(folder);
    return folder;
  };
  const temporaryFolder = async (parent: string, prefix: string) => {
    const folder = await newFolder((place.show ?? dryRun) ? privateDir : parent, prefix);
    if (!isResumed) place.show?.(folder, parent);
    return folder;
  };
  const privateFile = async (name: string, content: string, beside: Readonly<Record<string, string>> = {}) => {
    const folder = await newFolder(privateDir, 'launch-');
    for (const [each, text] of Object.entries({ ...beside, [name]: content }))
      await writeFile(join(folder, each), forInside(text), { mode: 0o600 });
    return place.pathOf(join(folder, name));
  };
  const whenIdle: (() => void)[] = [];
  const onIdle = (action: () => void) => whenIdle.push(action);
  const command = commandOf(spec.argv, spec.adapter);
  const headless = await isHeadless(spec.argv, spec.adapter);
  // Paths are judged from the folder of the launch, which a wrapper may have left.
  const launchFolder = [given.cwd, await realpath(given.cwd).catch(() => given.cwd)];
  const ifOtherFolder = (reported: unknown) => {
    const folder = typeof reported === 'string' && reported !== '' && reported !== '.' ? reported : spec.cwd;
    if (launchFolder.includes(folder)) return undefined;
    return spec.cwd === given.cwd ? folder : resolve(spec.cwd, folder);
  };
  try {
    const context: LaunchContext = {
      clock,
      listener,
      calls,
      usage,
      limited: spec.limited === true,
      place,
      notes: notes.at('agent'),
      ownerPid,
      headless,
      inputShown,
      ifOtherFolder,
      privateFile,
      temporaryFolder,
      toolServer: async () => tools && serveTools(context, tools),
      onIdle,
      onResume,
      onClose,
    };
    const prepared = unreached.length > 0 ? undefined : await agent.launch?.(spec, context);
    const { reports, screenHidesText, gates, denialEndsTurn } = agent.channel;
    const causes = [...(prepared?.warnings ?? []), ...unwrapped.warnings];
    const warnings = [
      ...causes,
      ...(!gates && adapterNamed(spec.adapter) ? [withoutGateWarning(spec.adapter)] : []),
      ...(await versionWarning(spec, agent.testedRelease)),
    ];
    const gated = gates ? spec.adapter : await firstWithGate(unreached);
    const gate = prepared?.gate === 'unneeded' ? undefined : (prepared?.gate ?? (gated ? 'missing' : undefined));
    if (gate === 'missing' && spec.requireGate && !isResumed)
      throw new LaunchRefused(
        `${gated} was not launched, because the policy sets require_gate and its tool calls could not be judged. ${causes.at(-1) ?? ''}`,
      );
    if (spec.limited && !prepared?.isMetered && prepared?.gate !== 'unneeded' && !isResumed)
      throw new LaunchRefused(
        `${spec.adapter} was not launched, because it has a limit on tokens or cost and Belay could not read its usage. ${causes.at(-1) ?? ''}`,
      );
    const confirmsCommands = screenHidesText && command !== undefined;
    const { argv, env } = prepared ?? spec;
    const task = prepared?.sendsTask ? [] : taskArguments(spec, agent.task, headless);
    const wrapped = await unwrapped.wrap({ argv: [...argv, ...task], env }, privateFile);
    if (isResumed) folders.splice(inUse).forEach(remove);
    notes.set('folders', [...folders]);
    // The user's settings may have changed since the agent read them.
    const asLaunched = notes.once<Pick<Launch, 'warnings' | 'reportsTurns' | 'channel' | 'coverage' | 'gate'>>(
      'asLaunched',
      () => ({
        warnings,
        reportsTurns: prepared?.reportsTurns,
        channel: { kinds: prepared?.hasChannel ? reports : [], confirmsCommands },
        // A gate's hooks also carry the agent's requests, so nothing is known to work until they have called in.
        coverage: prepared?.hasChannel && (gate ?? 'missing') === 'missing' ? 'prompts' : 'screen',
        gate,
      }),
    );
    return {
      ...wrapped,
      ...asLaunched,
      adapter: agent.screen,
      headless,
      input: headless ? taskMessage(spec) : undefined,
      goOn: () => whenResumed.splice(0).forEach((action) => action()),
      denialEndsTurn,
      idle: () => whenIdle.forEach((action) => action()),
      close,
    };
  } catch (cause) {
    close();
    if (cause instanceof LaunchRefused) throw cause;
    throw new Error(
      `Could not set up ${spec.adapter} (${describeError(cause)}). Check that ${privateDir} is writable, and that programs may listen on 127.0.0.1.`,
      { cause },
    );
  }
}

async function firstWithGate(adapters: readonly string[]): Promise<string | undefined> {
  for (const name of adapters) if ((await loadAgent(name)).channel.gates) return name;
  return undefined;
}
