import { createHash } from 'node:crypto';
import { join } from 'node:path';
import type { LaunchSpec } from '#domain/launch';
import type { Question } from '#domain/question';
import type { Request } from '#terminal';
import { neverAsks, UNNAMED, withoutChannel, type ChannelContext, type PrepareLaunch } from './channel.js';
import { CommandLine } from './command-line.js';
import { hookCommand } from './hook-command.js';
import { serveHook, type HookCall } from './hook-server.js';
import { objectIn, readText, textIn, type JsonObject } from './json.js';
import { permissionRequest } from './permission-hook.js';
import { requested, requestedPaths } from './requested.js';

/** Codex draws no dialog while its hook waits, so a person at the terminal would see nothing to answer. */
const HOLD_MS = 2_000;
const HOOK_TIMEOUT_S = 10;
const HOOK_KEY = '/<session-flags>/config.toml:permission_request:0:0';
const UNASKING_FLAGS = ['--dangerously-bypass-approvals-and-sandbox', '--yolo', '--approve-for-me'];
const PATCHED_PATH = /^\s*\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.*)$/gm;

export const prepareCodex: PrepareLaunch = async (spec, context) => {
  const given = CommandLine.of(spec.argv, 'codex');
  if (!given) return withoutChannel(spec, [], UNNAMED);
  const warnings = await unaskingSettings(given, spec);
  if (given.flag('--remote', '--cloud')) return withoutChannel(spec, warnings, 'the session runs elsewhere');
  // Its shared server would outlive a stop, and run hooks in the environment of whichever launch came first.
  const command = given.flag('--no-daemon') ? given : given.with('--no-daemon');
  if (given.values('-c', '--config').some((setting) => /^hooks(?:\.PermissionRequest|\.state)?\s*=/.test(setting))) {
    return withoutChannel({ ...spec, argv: command.argv }, warnings, 'ours would replace the hook that -c sets');
  }
  const hook = await hookCommand(context, await serveHook(context, (call) => holdForPolicy(call, context)));
  return { argv: command.with(...hookFlags(hook)).argv, env: spec.env, warnings, reports: ['command', 'edit', 'mcp'] };
};

/** Trusts our hook alone, by the hash of its definition. Were that wrong, Codex would ask for the hook's review. */
function hookFlags(command: string): string[] {
  const hooks = [{ async: false, command, timeout: HOOK_TIMEOUT_S, type: 'command' }];
  const hash = createHash('sha256')
    .update(JSON.stringify({ event_name: 'permission_request', hooks }))
    .digest('hex');
  return [
    '-c',
    `hooks.PermissionRequest=[{hooks=[{type="command",command=${JSON.stringify(command)},timeout=${HOOK_TIMEOUT_S}}]}]`,
    '-c',
    `hooks.state={"${HOOK_KEY}"={trusted_hash="sha256:${hash}"}}`,
  ];
}

/** Once released it can no longer be answered, but it still tells the whole subject of the dialog that follows. */
function holdForPolicy(call: HookCall, { clock, listener }: ChannelContext): void {
  const question = codexQuestion(call.payload);
  if (!question) {
    call.release();
    return;
  }
  const { reply } = permissionRequest(call, question);
  const held: Request = {
    question,
    beforeDialog: true,
    reply(choice, deadlineMs) {
      cancel();
      return reply(choice, deadlineMs);
    },
    release() {
      cancel();
      call.release();
      listener.withdrawn(held);
      listener.requested({ question, release: () => undefined });
    },
  };
  const cancel = clock.after(HOLD_MS, () => held.release());
  call.onAbandoned(() => {
    cancel();
    listener.withdrawn(held);
  });
  listener.requested(held);
}

function codexQuestion(payload: JsonObject): Question | undefined {
  const name = textIn(payload.tool_name) ?? '';
  const input = objectIn(payload.tool_input);
  if (name === 'Bash') return requested('command', textIn(input.command));
  if (name.startsWith('mcp__')) return requested('mcp', name, { toolCall: { name, arguments: input } });
  if (name !== 'apply_patch') return undefined;
  const cwd = textIn(payload.cwd);
  const paths = [...(textIn(input.command) ?? '').matchAll(PATCHED_PATH)].map(([, path = '']) => path.trim());
  // Not normalised, because `..` after a link leads elsewhere than it seems to.
  return requestedPaths(
    'edit',
    paths.map((path) => (path.startsWith('/') ? path : cwd && `${cwd}/${path}`)),
  );
}

async function unaskingSettings(command: CommandLine, { env }: LaunchSpec): Promise<string[]> {
  const flag = command.flag(...UNASKING_FLAGS);
  if (flag) return [neverAsks(flag)];
  const home = env.CODEX_HOME ?? (env.HOME && join(env.HOME, '.codex'));
  const file = (home && (await readText(join(home, 'config.toml')))) ?? '';
  // Only the keys before the first table are the top-level ones.
  const lines = [...(file.split(/^\s*\[/m)[0] ?? '').split('\n'), ...command.values('-c', '--config')];
  const setting = (key: string) =>
    lines.map((line) => new RegExp(String.raw`^\s*${key}\s*=\s*["']?([\w-]+)`).exec(line)?.[1]).findLast(Boolean);
  if ((command.value('-a', '--ask-for-approval') ?? setting('approval_policy')) === 'never') {
    return [neverAsks('the approval policy never')];
  }
  const sandbox = command.value('-s', '--sandbox') ?? setting('sandbox_mode');
  return sandbox === 'danger-full-access' ? [neverAsks('the sandbox mode danger-full-access')] : [];
}
