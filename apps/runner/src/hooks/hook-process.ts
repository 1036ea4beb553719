import { spawn } from 'node:child_process';
import { describeError } from '#platform/errors';
import type { HookResult } from '#domain/run/model/hook';
import type { HookLaunch } from '../ports/runner-ports.js';
import { agentEnvironment } from '../pty/agent-environment.js';
import { sendSignal } from '../pty/process-tree.js';

/** Far more than is journaled, so that a secret near the start of the journaled part is still redacted whole. */
const KEPT_CHARS = 64 * 1024;
/** How long output is awaited after the exit, since a process that the hook left running may hold it open. */
const LAST_OUTPUT_MS = 100;

/** Runs a hook with no shell. Never rejects. The output is not yet redacted. */
export function runHookProcess(
  { argv, cwd, env, timeoutMs, payload }: HookLaunch,
  { inBackground = false } = {},
): Promise<HookResult> {
  const [program = '', ...args] = argv;
  return new Promise<HookResult>((resolve) => {
    let output = '';
    let timedOut = false;
    const printTo = inBackground ? 'ignore' : 'pipe';
    const child = spawn(program, args, {
      cwd,
      env: agentEnvironment(env, cwd),
      detached: true,
      stdio: ['pipe', printTo, printTo],
    });
    const timer = setTimeout(() => {
      timedOut = true;
      if (child.pid !== undefined) sendSignal(-child.pid, 'SIGKILL');
    }, timeoutMs);
    if (inBackground) for (const handle of [child, timer]) handle.unref();
    const finish = (result: HookResult) => {
      clearTimeout(timer);
      for (const stream of [child.stdout, child.stderr]) stream?.destroy();
      resolve(result);
    };
    for (const stream of [child.stdout, child.stderr]) {
      stream?.setEncoding('utf8').on('data', (text: string) => (output = (output + text).slice(-KEPT_CHARS)));
    }
    child.on('error', (error) => finish(notStarted(error)));
    child.once('exit', (exitCode) => {
      clearTimeout(timer);
      const report = () =>
        finish({ outcome: timedOut ? 'timed_out' : exitCode === 0 ? 'succeeded' : 'failed', exitCode, output });
      child.once('close', report);
      setTimeout(report, LAST_OUTPUT_MS);
    });
    // A hook need not read its input, so a broken pipe is no failure.
    child.stdin?.on('error', () => undefined).end(`${JSON.stringify(payload)}\n`);
  }).catch(notStarted);
}

export function notStarted(error: unknown): HookResult {
  return { outcome: 'not_started', exitCode: null, output: describeError(error) };
}
