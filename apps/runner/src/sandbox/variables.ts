import type { LaunchSpec } from '#domain/launch';
import { agentEnvironment } from '../pty/agent-environment.js';
import { SYSTEM_PATH } from './probe.js';
import { VARIABLE_PREFIX } from './setup.js';
import type { SandboxUser } from './user.js';

/** These name sockets and folders that the sandbox does not have. */
const OUTSIDE =
  /^(?:SSH_AUTH_SOCK|SSH_AGENT_PID|DBUS_\w+|XDG_RUNTIME_DIR|(?:WAYLAND_)?DISPLAY|XAUTHORITY|TMP|TEMP|TMPDIR)$/;

/** The environment of the programs that build the sandbox, which carries the agent's own. */
export function variablesFor(
  env: LaunchSpec['env'],
  cwd: string,
  user: SandboxUser,
  overrides: Readonly<Record<string, string | undefined>>,
): LaunchSpec['env'] {
  const kept = Object.entries(agentEnvironment(env, cwd)).filter(([name]) => !OUTSIDE.test(name));
  const identity = user.isOther ? { USER: user.name, LOGNAME: user.name } : {};
  const inside = Object.entries<string | undefined>({ ...Object.fromEntries(kept), ...identity, ...overrides });
  const carried = inside.flatMap(([name, value], index): [string, string][] =>
    value === undefined ? [] : [[`${VARIABLE_PREFIX}${index}`, `${name}=${value}`]],
  );
  return { ...Object.fromEntries(carried), PATH: SYSTEM_PATH };
}
