import pLimit from 'p-limit';
import type { GateHooksOrder } from '#contracts/messages/runner';
import type { Question } from '#domain/question';
import type { HookVeto } from '#domain/reasons';
import { displayLine } from '#domain/redaction/display';
import { redactCommand } from '#domain/redaction/redact-command';
import type { Redactor } from '#domain/redaction/redactor';
import type { Fact } from '#domain/run/model/facts';
import { GATE_EVENT, type GateResult, type HookResult, type HookSpec, VETO_CHARS } from '#domain/run/model/hook';
import type { RunnerPorts } from '../ports/runner-ports.js';
import type { AgentSession, RunningProcess } from '../sessions/agent-session.js';
import { UNKNOWN_HOOK } from './hook-executor.js';

/** How many of a run's prompts are with its gate hooks at once. The others wait their turn. */
export const GATES_AT_ONCE = 4;

interface GatedRun {
  readonly workspaces: readonly string[];
  readonly report: (fact: Fact) => void;
}

/** Shows a run's prompts and calls to its gate hooks, and reports each result. An order that is repeated runs nothing. */
export class GateHooks {
  /** Not noted, so that the next runner runs the hooks again for a prompt whose result is still wanted. */
  private readonly taken = new WeakSet<object>();
  private readonly inTurn = pLimit(GATES_AT_ONCE);

  constructor(
    private readonly specs: readonly HookSpec[],
    private readonly run: GatedRun,
    private readonly ports: Pick<RunnerPorts, 'runIsolatedHook'>,
  ) {}

  async check(session: AgentSession, { runId, agentId, process, request }: GateHooksOrder): Promise<void> {
    const { id, hooks: names, ...grounds } = request;
    const { running } = session;
    const current = () => (session.running?.number === process ? waitingIn(session.running, id) : undefined);
    const waiting = current();
    if (!running || !waiting || this.taken.has(waiting.key)) return;
    this.taken.add(waiting.key);
    const { question, key } = waiting;
    const about = { event: GATE_EVENT, runId, agentId, promptId: id, actionId: key.action?.id ?? null };
    const payload = { ...about, ...grounds, ...describe(question), ...key.resolvedPaths };

    const hooks = await this.inTurn(async (): Promise<GateResult> => {
      const passed: string[] = [];
      for (const name of names) {
        if (!current()) break;
        const spec = this.specs.find((each) => each.name === name && each.event === GATE_EVENT);
        const launch = { workspaces: this.run.workspaces, payload: { hook: name, ...payload } };
        const result = spec ? await this.ports.runIsolatedHook({ ...spec, ...launch }) : UNKNOWN_HOOK;
        if (result.outcome !== 'succeeded') return { passed, veto: vetoOf(name, result, session.secrets.redactor) };
        passed.push(name);
      }
      return { passed, veto: null };
    });
    if (!current()) return;
    if (key.action?.id === id) running.calls.checked(id, hooks);
    else this.run.report({ type: 'PromptChecked', agentId, process, promptId: id, hooks });
  }
}

function waitingIn({ calls, prompts: { open } }: RunningProcess, id: string) {
  const held = calls.heldPrompt(id);
  if (held) return { key: held, question: held.question };
  return open?.id === id ? { key: open, question: open.detected.question } : undefined;
}

/** Unredacted and uncut, since a hook has to judge what would really run. */
function describe({ kind, summary, subject, exact, directory, toolCall, changes }: Question) {
  return { kind, summary, subject, exact, directory: directory ?? null, toolCall, changes: changes ?? [] };
}

function vetoOf(hook: string, { outcome, exitCode, output }: HookResult, redactor: Redactor): HookVeto {
  // A hook often quotes the command that it objects to.
  const said = redactCommand(redactor.redact(output), redactor).replace(/\s+/g, ' ').trim();
  const shown = Array.from(displayLine(said, Infinity));
  const end = shown.length > VETO_CHARS ? ['…', ...shown.slice(1 - VETO_CHARS)] : shown;
  const how = outcome === 'succeeded' || outcome === 'not_run' ? 'unknown' : outcome;
  return { hook, outcome: how, exitCode, output: end.join('') };
}
