import { isDeepStrictEqual } from 'node:util';
import type { WriteOrder } from '#contracts/messages/runner';
import { sleep } from '#domain/clock';
import { type Finding, notWritten } from '#domain/run/model/finding';
import { reasonNotToWrite, type SessionSnapshot } from '#domain/run/deliveries/write-preconditions';
import { takesAnswer } from '#domain/question';
import type { NotWrittenReason } from '#domain/reasons';
import type { WriteStep } from '../ports/agent-process.js';
import type { RunningProcess } from '../sessions/agent-session.js';
import type { Ledger, RunnerPorts } from '../ports/runner-ports.js';
import type { Denied } from './explain-denial.js';

/** An agent that reads nothing would block a write for ever. */
export const WRITE_DEADLINE_MS = 2000;
const READY_WAIT_MS = 1000;
const READY_POLL_MS = 25;

export interface DeliveryTarget {
  running(): RunningProcess | null;
  /** The session, with the prompt of this id if it is held, and otherwise with its dialog. */
  snapshot(promptId: string | null): SessionSnapshot;
  readonly ledger: Ledger;
  /** Called just before the ledger is told that a write begins. */
  attempting(): void;
  /** Called once a denial was written whole. */
  denied(denied: Denied): void;
}

type Ports = Pick<RunnerPorts, 'clock' | 'resolvePaths'>;

/** Writes one answer or line, and checks the screen again before each step. */
export async function deliver(order: WriteOrder, target: DeliveryTarget, ports: Ports): Promise<Finding> {
  const { input } = order;
  const waiting = target.running()?.prompts.open;
  const guardMs = waiting?.id === input.promptId ? waiting.readyAt - ports.clock.now() : 0;
  if (guardMs > 0) await sleep(ports.clock, guardMs);

  // A reply to a held prompt does not depend on the screen.
  if (!target.running()?.calls.heldPrompt(input.promptId)) await target.running()?.process.refresh();
  const running = target.running();
  const reason = reasonNotToWrite(target.snapshot(input.promptId), { ...order, promptId: input.promptId });
  if (reason || !running) return notWritten(reason ?? 'process_gone');
  const steps = stepsFor(input, running, ports);
  if (typeof steps === 'string') return notWritten(steps);

  const held = running.calls.heldPrompt(input.promptId);
  const dialog = held ? null : running.prompts.open;
  if (input.promptId !== null && 'text' in input.answer) running.prompts.redactIfCredential(input.answer.text);
  const finding = await writeSteps(steps, order, running, target, ports);
  if (dialog && finding.verdict !== 'not_written') running.prompts.answered(dialog);
  else if (dialog) running.prompts.note();
  const question = held?.question ?? dialog?.detected.question;
  if (input.promptId !== null && input.denial && question && finding.verdict === 'written') {
    const { promptId, denial } = input;
    target.denied({ running, promptId, question, denial, steps, action: dialog?.action });
  }
  return finding;
}

function stepsFor(
  input: WriteOrder['input'],
  running: RunningProcess,
  { resolvePaths }: Ports,
): readonly WriteStep[] | NotWrittenReason {
  const { process, prompts, calls, spec } = running;
  if (input.promptId === null) return process.stepsForLine(input.line) ?? 'unsupported';
  const held = calls.heldPrompt(input.promptId);
  const { question, resolvedPaths } = held ?? { ...prompts.open, ...prompts.open?.detected };
  if (!question || !resolvedPaths) return 'prompt_gone';
  const { answer, byPolicy, denial } = input;
  if (!takesAnswer(question, answer)) return 'unsupported';
  // A symbolic link may have changed since the policy judged where it leads.
  const allowedByPolicy = byPolicy && 'choice' in answer && answer.choice === 'allow';
  if (allowedByPolicy && !isDeepStrictEqual(resolvePaths(Object.keys(resolvedPaths.paths), spec), resolvedPaths))
    return 'paths_changed';
  if (!held) return process.stepsForAnswer(answer, denial?.message) ?? 'unsupported';
  if (!('choice' in answer)) return 'unsupported';
  const send = (deadlineMs: number) => calls.reply(held, answer.choice, deadlineMs, denial?.message);
  return [{ afterMs: 0, send, explains: true }];
}

/** The attempt is noted in the ledger before the first byte, so a delivery with no entry there was never written. */
async function writeSteps(
  steps: readonly WriteStep[],
  order: WriteOrder,
  { process }: RunningProcess,
  target: DeliveryTarget,
  { clock }: Ports,
): Promise<Finding> {
  const awaitScreen = async (step: WriteStep, begun: boolean): Promise<NotWrittenReason | undefined> => {
    if (step.afterMs > 0) await sleep(clock, step.afterMs);
    for (const givesUpAt = clock.now() + READY_WAIT_MS; ;) {
      await process.refresh();
      // A delivery that has begun is finished, even if a new supervisor has come since.
      const epoch = begun ? Infinity : order.epoch;
      const reason = reasonNotToWrite(target.snapshot(order.input.promptId), {
        epoch,
        process: order.process,
        promptId: order.input.promptId,
      });
      if (reason) return reason;
      const obstacle = obstacleTo(step);
      if (!obstacle || clock.now() >= givesUpAt) return obstacle;
      await sleep(clock, READY_POLL_MS);
    }
  };

  for (const [index, step] of steps.entries()) {
    const begun = index > 0;
    const reason = (begun || step.afterMs > 0 || obstacleTo(step)) && (await awaitScreen(step, begun));
    if (reason) return begun ? { verdict: 'partial', reason: 'screen_changed' } : notWritten(reason);
    if (!begun) target.attempting();
    if (!begun && !target.ledger.note({ deliveryId: order.deliveryId, at: clock.now() }))
      return notWritten('ledger_failed');
    const written = await step.send(WRITE_DEADLINE_MS);
    if (written === 'none' && !begun) return notWritten('not_accepted');
    if (written === 'option_not_reached') return notWritten(written);
    if (written === 'screen_changed') return { verdict: 'partial', reason: written };
    if (written !== 'all') return { verdict: 'partial', reason: 'cut_short' };
  }
  return steps.length > 0 ? { verdict: 'written' } : notWritten('unsupported');
}

function obstacleTo(step: WriteStep): NotWrittenReason | undefined {
  return step.obstacle?.() ?? (step.ready?.() === false ? 'not_accepted' : undefined);
}
