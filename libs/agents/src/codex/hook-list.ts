import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import type { LaunchSpec } from '#domain/launch';
import { listIn, objectIn, parseObject } from '../common/json.js';
import type { LaunchContext } from '../common/launch.js';

const LIST_ID = 2;
const DEADLINE_MS = 60_000;

/**
 * Codex's terminal interface runs no hook until its first turn. So this asks a second Codex, started by `argv` with the
 * same settings, whether it would run the hook with this command. It starts no conversation, and ends with its input.
 */
export function proveByHookList(
  { argv: [program = '', ...flags], cwd, env }: Pick<LaunchSpec, 'argv' | 'cwd' | 'env'>,
  command: string | undefined,
  context: LaunchContext,
): void {
  const server = spawn(program, [...flags, 'app-server'], {
    cwd,
    env,
    stdio: ['pipe', 'pipe', 'ignore'],
    timeout: DEADLINE_MS,
  });
  // A failure proves nothing, which is reported as a gate that has stayed silent.
  for (const source of [server, server.stdin]) source.on('error', () => undefined);
  context.onClose(() => server.kill());
  const messages = [
    { id: 1, method: 'initialize', params: { clientInfo: { name: 'belay', version: '1' } } },
    { method: 'initialized' },
    { id: LIST_ID, method: 'hooks/list', params: { cwds: [cwd] } },
  ];
  for (const message of messages) server.stdin.write(`${JSON.stringify(message)}\n`);
  createInterface({ input: server.stdout }).on('line', (line) => {
    const reply = parseObject(line);
    if (reply?.id !== LIST_ID) return;
    server.stdin.end();
    const hooks = listIn(objectIn(reply.result).data).flatMap((entry) => listIn(objectIn(entry).hooks));
    const hook = hooks.map(objectIn).find((listed) => listed.command === command);
    if (hook?.enabled === true && hook.trustStatus === 'trusted') context.calls.gateProved();
  });
}
