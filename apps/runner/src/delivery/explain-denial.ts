import { sleep, type Clock } from '#domain/clock';
import type { Question } from '#domain/question';
import { displayLine } from '#domain/redaction/display';
import type { Denial } from '#domain/run/deliveries/denial';
import type { Told } from '#domain/run/model/events';
import type { PromptOpened } from '#domain/run/model/facts';
import type { WriteStep } from '../ports/agent-process.js';
import type { AgentSession, RunningProcess } from '../sessions/agent-session.js';

const IDLE_WITHIN_MS = 4000;
const POLL_MS = 50;
const STEP_DEADLINE_MS = 1000;
const SUMMARY_CHARS = 200;

/** A denial that has reached the agent. */
export interface Denied {
  readonly running: RunningProcess;
  readonly promptId: string;
  readonly question: Question;
  readonly denial: Denial;
  readonly steps: readonly WriteStep[];
  /** The call that its dialog was about. */
  readonly action: PromptOpened['action'];
}

export interface Writer {
  readonly session: AgentSession;
  readonly clock: Clock;
  /** Whether anything else has been written to the terminal since the denial. */
  isOvertaken(): boolean;
  /** Runs the work once no other write is under way. */
  inTurn(work: () => Promise<boolean>): Promise<boolean>;
}

/**
 * Where the key that denies ends the agent's turn, this sends one message that says why, so that the agent goes on. It
 * is part of the journaled denial, is tried once, and gives way to anything else that happens in the terminal.
 */
export async function explainDenial(denied: Denied, writer: Writer): Promise<Told> {
  const { running, steps } = denied;
  if (steps.some(({ explains }) => explains)) return 'reply';
  if (!steps.some(({ endsTurn }) => endsTurn)) return 'no';
  const { session, clock } = writer;
  const isClear = () => session.running === running && running.prompts.open === null && !running.calls.isHolding;
  const isReady = () => isClear() && session.activity === 'idle';
  const giveUpAt = clock.now() + IDLE_WITHIN_MS;
  while (!isReady() && !writer.isOvertaken() && clock.now() < giveUpAt) await sleep(clock, POLL_MS);

  const send = async () => {
    const line = isReady() && !writer.isOvertaken() ? running.process.stepsForLine(messageAbout(denied)) : undefined;
    for (const step of line ?? []) {
      await sleep(clock, step.afterMs);
      await running.process.refresh();
      // The Enter that ends a message would answer a dialog.
      if (!isClear() || step.ready?.() === false || (await step.send(STEP_DEADLINE_MS)) !== 'all') return false;
    }
    return line !== undefined;
  };
  return (await writer.inTurn(send)) ? 'message' : 'no';
}

/** It names the request, which some agents drop from their history. After an `@` an agent would attach a file unjudged. */
function messageAbout({ question, denial }: Denied): string {
  const request = JSON.stringify(displayLine(question.summary, SUMMARY_CHARS));
  return `Your request ${request} was not carried out. ${displayLine(denial.message, Infinity)}`.replaceAll(
    '@',
    '(at)',
  );
}
