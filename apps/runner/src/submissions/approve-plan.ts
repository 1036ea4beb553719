import { commandLine } from '#domain/launch';
import { planCard } from '#domain/projections/views/plan-card';
import type { Question } from '#domain/question';
import { Refusal } from '#domain/refusals';
import type { ValidPlan } from '#domain/run/model/plan';
import type { ToolCaller } from '../ports/tools.js';

const ASKED = {
  exact: true,
  risk: 'unknown',
  choices: ['allow', 'deny'],
  takesText: false,
  toolCall: null,
  screenDisagrees: false,
} as const;

/** A command task asks for nothing once it runs, so each is judged first, as a command of the submitter's own. */
export async function allowCommands(caller: ToolCaller, plan: ValidPlan, signal: AbortSignal): Promise<void> {
  for (const { id, work } of plan.tasks) {
    if (!('argv' in work)) continue;
    const [program, flag, script = '', ...rest] = work.argv;
    const subject = program === '/bin/sh' && flag === '-c' && rest.length === 0 ? script : commandLine(work.argv);
    const summary = `The command of the task ${id}, in the plan ${plan.name} that this agent submits`;
    await allowed(caller, { ...ASKED, kind: 'command', summary, subject }, `the command of its task ${id}`, signal);
  }
}

/** Shows a person the plan's card, and resolves to the id of the prompt at which they approved it. */
export function approvePlan(caller: ToolCaller, plan: ValidPlan, source: string, signal: AbortSignal): Promise<string> {
  const subject = planCard(plan, { path: source, detached: false, redactor: caller.redactor(), whole: true });
  const summary = `Run the plan ${plan.name}, which this agent submits?`;
  return allowed(caller, { ...ASKED, kind: 'other', summary, subject, approvesPlan: true }, 'it', signal);
}

async function allowed(caller: ToolCaller, question: Question, what: string, signal: AbortSignal): Promise<string> {
  const asked = await caller.ask(question, signal);
  if (asked.allowed) return asked.promptId;
  throw new Refusal('plan_not_approved', `The plan was not started, since ${what} was not allowed. ${asked.message}`);
}
