import type { HookOrder } from '#contracts/messages/runner';
import type { LaunchManifest } from '#contracts/messages/common';
import { HOOK_OUTPUT_CHARS, type HookResult } from '#domain/run/model/hook';
import { displayText } from '#domain/redaction/display';
import { Redactor, secretsIn } from '#domain/redaction/redactor';
import type { Fact } from '#domain/run/model/facts';
import { Notes } from '#platform/notes';
import type { RunnerPorts } from '../ports/runner-ports.js';

export const UNKNOWN_HOOK: HookResult = {
  outcome: 'not_started',
  exitCode: null,
  output: 'The config no longer has this hook.',
};

const CUT_OFF: HookResult = { outcome: 'unknown', exitCode: null, output: 'The runner was restarted while it ran.' };

/** Runs the lifecycle hooks of one run, and reports each result. An order that is repeated runs nothing. */
export class HookExecutor {
  isBusy = false;
  /** A run's hook orders are numbered in rising order. */
  private lastNumber: number;

  constructor(
    private readonly manifest: Pick<LaunchManifest, 'hooks' | 'cwd' | 'env' | 'secrets' | 'agents'>,
    private readonly report: (fact: Fact) => void,
    private readonly ports: Pick<RunnerPorts, 'runHook' | 'environment'>,
    private readonly notes = Notes.NONE,
  ) {
    this.lastNumber = notes.get('last') ?? 0;
  }

  /** Reports a hook that an earlier runner left running. It is never run again. */
  takeOver(): void {
    if (this.notes.get('isBusy')) this.finish(this.lastNumber, CUT_OFF);
  }

  async run({ runId, number, call }: HookOrder): Promise<void> {
    if (number <= this.lastNumber) return;
    this.lastNumber = number;
    const { hooks, cwd, secrets, agents } = this.manifest;
    // A hook is not confined, and a variable such as BASH_ENV would have it run what the caller chose.
    const isTrusted = !agents.some(({ sandbox }) => sandbox?.hasUntrustedVariables);
    const env = (isTrusted ? this.manifest.env : null) ?? this.ports.environment;
    const hook = hooks.find(({ name, event }) => name === call.name && event === call.event);
    this.isBusy = true;
    this.notes.set('last', number);
    this.notes.set('isBusy', true);
    this.notes.flush();
    const { name, ...trigger } = call;
    const result = hook
      ? await this.ports.runHook({ ...hook, cwd, env, payload: { hook: name, runId, ...trigger } })
      : UNKNOWN_HOOK;
    const tail = new Redactor([...secrets, ...secretsIn(env)]).redact(result.output).trim().slice(-HOOK_OUTPUT_CHARS);
    this.finish(number, { ...result, output: displayText(tail, HOOK_OUTPUT_CHARS) });
  }

  private finish(number: number, result: HookResult): void {
    this.isBusy = false;
    this.notes.set('isBusy', undefined);
    this.report({ type: 'HookRan', number, result });
  }
}
