import { hash } from 'node:crypto';
import { join } from 'node:path';
import type { LaunchSpec } from '#domain/launch';
import type { Question } from '#domain/question';
import type { AgentRequest } from '#terminal';
import { LaunchRefused, type LaunchContext, type PrepareLaunch } from '../common/launch.js';
import { AGENT_NOT_NAMED, neverAsksWarning, withoutChannel } from '../common/warnings.js';
import { CommandLine } from '../common/command-line.js';
import { relayTo, turnCallbackCommand } from '../common/callbacks/relay-command.js';
import { serveCallbacks, type Callback } from '../common/callbacks/server.js';
import { objectIn, readText, textIn, type JsonObject } from '../common/json.js';
import { permissionRequest } from '../common/callbacks/permission-request.js';
import { exactQuestion, pathsQuestion } from '../common/questions.js';
import { isAgentTask, lacksGrant } from '../common/task.js';
import type { TurnReport } from '../common/callbacks/turns.js';

/** How long the policy has to answer. Codex draws no dialog while a callback is open, so a person would see nothing. */
const HOLD_MS = 2_000;
const HOOK_TIMEOUT_S = 10;
const TURN_EVENTS = ['UserPromptSubmit', 'PreModelRequest', 'Stop'];
const NEVER_ASK_FLAGS = ['--dangerously-bypass-approvals-and-sandbox', '--yolo', '--approve-for-me'];
const PATCHED_PATH = /^\s*\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.*)$/gm;

export const prepareCodex: PrepareLaunch = async (spec, context) => {
  const given = CommandLine.of(spec.argv, 'codex');
  if (!given) return withoutChannel(spec, [], AGENT_NOT_NAMED);
  const unsandboxed = lacksGrant(spec, 'edit') ? given.flag(...NEVER_ASK_FLAGS) : undefined;
  if (unsandboxed)
    throw new LaunchRefused(
      `This task may not edit, and ${unsandboxed} would let Codex edit without asking. Remove that flag, or add "edit" to the task's grants.`,
    );
  const warnings = await neverAsksWarnings(given, spec);
  const screenOnly = ({ argv }: CommandLine, why: string) => withoutChannel({ ...spec, argv }, warnings, why);
  if (given.flag('--remote', '--cloud'))
    return screenOnly(given, 'With --remote or --cloud the session runs on a server, where Belay cannot add its hook.');
  // Codex's shared daemon would outlive a stop, and run hooks in the environment of whichever launch started it.
  const standalone = given.flag('--no-daemon') ? given : given.with('--no-daemon');
  const command = lacksGrant(spec, 'edit') ? readOnly(standalone) : standalone;
  const reportsTurns = isAgentTask(spec);
  const belaysKeys = new RegExp(
    String.raw`^hooks(?:\.(?:${['PermissionRequest', 'state', ...(reportsTurns ? TURN_EVENTS : [])].join('|')}))?\s*=`,
  );
  if (given.values('-c', '--config').some((setting) => belaysKeys.test(setting)))
    return screenOnly(command, "Belay's hook would replace the one that -c sets. Move yours to Codex's config.toml.");
  const url = await serveCallbacks(context, (callback) => holdForPolicy(callback, context));
  const turns = reportsTurns ? await turnCallbackCommand(context, codexTurn) : undefined;
  const hooks = [
    { event: 'PermissionRequest', command: (await relayTo(context, url)).reporting },
    ...(turns ? TURN_EVENTS.map((event) => ({ event, command: turns })) : []),
  ];
  return { argv: command.with(...hookFlags(hooks)).argv, env: spec.env, warnings, reportsTurns, hasChannel: true };
};

/** Defines Belay's hooks, and marks them and no others as trusted. With a wrong hash, Codex asks for their review. */
function hookFlags(callbacks: readonly { event: string; command: string }[]): string[] {
  const definitions = callbacks.map(
    ({ event, command }) =>
      `hooks.${event}=[{hooks=[{type="command",command=${JSON.stringify(command)},timeout=${HOOK_TIMEOUT_S}}]}]`,
  );
  const trusted = callbacks.map(({ event, command }) => {
    const name = event.replaceAll(/\B[A-Z]/g, '_$&').toLowerCase();
    const hooks = [{ async: false, command, timeout: HOOK_TIMEOUT_S, type: 'command' }];
    const digest = hash('sha256', JSON.stringify({ event_name: name, hooks }));
    return `"/<session-flags>/config.toml:${name}:0:0"={trusted_hash="sha256:${digest}"}`;
  });
  return [...definitions, `hooks.state={${trusted.join(',')}}`].flatMap((setting) => ['-c', setting]);
}

/** Codex has no hook for errors, so a turn counts as unfinished from each request to the model until a `Stop`. */
function codexTurn(payload: JsonObject): TurnReport | undefined {
  const { hook_event_name: event, kind, last_assistant_message: message } = payload;
  if (event === 'Stop') return { message: textIn(message) };
  return event === 'UserPromptSubmit' || kind === 'sampling' ? 'unfinished' : undefined;
}

/** The flag outranks the config's sandbox, and may be given only once. */
function readOnly(command: CommandLine): CommandLine {
  return command.withValue(command.flag('-s') ?? '--sandbox', 'read-only');
}

/** After `HOLD_MS` the callback is released, and its question reported again to give the dialog its whole subject. */
function holdForPolicy(callback: Callback, { clock, listener, ifOtherFolder }: LaunchContext): void {
  const question = codexQuestion(callback.payload, ifOtherFolder(callback.payload.cwd));
  if (!question) return callback.release();
  const { reply } = permissionRequest(callback, question);
  const held: AgentRequest = {
    question,
    beforeDialog: true,
    reply(...answer) {
      cancel();
      return reply(...answer);
    },
    release() {
      cancel();
      callback.release();
      listener.withdrawn(held);
      listener.requested({ question, release: () => undefined });
    },
  };
  const cancel = clock.after(HOLD_MS, () => held.release());
  callback.onAbandoned(() => {
    cancel();
    listener.withdrawn(held);
  });
  listener.requested(held);
}

function codexQuestion(payload: JsonObject, directory: string | undefined): Question | undefined {
  const name = textIn(payload.tool_name) ?? '';
  const input = objectIn(payload.tool_input);
  // A request for network access names only the command, and a rule that allows the command must not allow the host.
  if (name === 'Bash' && textIn(input.description)?.startsWith('network-access ')) return undefined;
  if (name === 'Bash') return exactQuestion('command', textIn(input.command), { directory });
  if (name.startsWith('mcp__')) return exactQuestion('mcp', name, { toolCall: { name, arguments: input } });
  if (name !== 'apply_patch') return undefined;
  const cwd = textIn(payload.cwd);
  const paths = [...(textIn(input.command) ?? '').matchAll(PATCHED_PATH)].map(([, path = '']) => path.trim());
  // Not normalised, because `..` after a link leads elsewhere than it seems to.
  return pathsQuestion(
    'edit',
    paths.map((path) => (path.startsWith('/') ? path : cwd && `${cwd}/${path}`)),
  );
}

async function neverAsksWarnings(command: CommandLine, { env }: LaunchSpec): Promise<string[]> {
  const flag = command.flag(...NEVER_ASK_FLAGS);
  if (flag) return [neverAsksWarning(flag)];
  const home = env.CODEX_HOME ?? (env.HOME && join(env.HOME, '.codex'));
  const file = (home && (await readText(join(home, 'config.toml')))) ?? '';
  // Only the keys before the first table are the top-level ones.
  const lines = [...(file.split(/^\s*\[/m)[0] ?? '').split('\n'), ...command.values('-c', '--config')];
  const setting = (key: string) =>
    lines.map((line) => new RegExp(String.raw`^\s*${key}\s*=\s*["']?([\w-]+)`).exec(line)?.[1]).findLast(Boolean);
  if ((command.value('-a', '--ask-for-approval') ?? setting('approval_policy')) === 'never') {
    return [neverAsksWarning('the approval policy never')];
  }
  const sandbox = command.value('-s', '--sandbox') ?? setting('sandbox_mode');
  return sandbox === 'danger-full-access' ? [neverAsksWarning('the sandbox mode danger-full-access')] : [];
}
