import pLimit from 'p-limit';
import type { AdvisoryHookOrder } from '#contracts/messages/runner';
import type { HookSpec } from '#domain/run/model/hook';
import type { RunnerPorts } from '../ports/runner-ports.js';
import { UNKNOWN_HOOK } from './hook-executor.js';

export const ADVISORY_AT_ONCE = 4;
export const ADVISORY_WAITING_MAX = 256;
const REMEMBERED_MAX = 1024;

/** Runs a run's advisory hooks in the background. One that fails, or finds no room, is only logged. */
export class AdvisoryHooks {
  private readonly taken = new Set<string>();
  private readonly inTurn = pLimit(ADVISORY_AT_ONCE);

  constructor(
    private readonly specs: readonly HookSpec[],
    private readonly run: { readonly workspaces: readonly string[] },
    private readonly ports: Pick<RunnerPorts, 'runIsolatedHook' | 'log'>,
  ) {}

  async start({ runId, id, call: { name, event, agentId, details } }: AdvisoryHookOrder): Promise<void> {
    if (this.taken.has(id)) return;
    const [oldest] = this.taken.add(id);
    if (oldest !== undefined && this.taken.size > REMEMBERED_MAX) this.taken.delete(oldest);
    const { log, runIsolatedHook } = this.ports;
    if (this.inTurn.pendingCount >= ADVISORY_WAITING_MAX) {
      log.warn(`Hook ${name} was skipped, since ${ADVISORY_WAITING_MAX} others are waiting`, { runId });
      return;
    }
    const spec = this.specs.find((each) => each.name === name && each.event === event);
    const payload = { hook: name, event, runId, agentId, ...details };
    const result = spec
      ? await this.inTurn(runIsolatedHook, { ...spec, payload, workspaces: this.run.workspaces, inBackground: true })
      : UNKNOWN_HOOK;
    if (result.outcome === 'succeeded') return;
    const fields = { runId, outcome: result.outcome, exitCode: result.exitCode ?? undefined };
    log.warn(`Hook ${name} did not succeed`, { ...fields, error: result.output || undefined });
  }
}
