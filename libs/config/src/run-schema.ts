import { z } from 'zod';
import { GATE_EVENT, HOOK_EVENTS } from '#domain/run/model/hook';
import { GRANTS } from '#domain/grants';
import { budget, effort } from './plan-values.js';
import { EXACT } from './yaml-coercer.js';
import { count, listOf, positiveDuration, text, verbatim } from './values.js';

export const plans = z
  .strictObject({
    enabled: z.boolean(),
    size: text.describe('Caps the tasks of a plan: small 5, medium 20, large 50, or unrestricted.'),
    grants: z.array(z.enum(GRANTS)).meta(EXACT).describe('The most that a task may be granted.'),
    verify: z.boolean().describe('Add a verifier to each plan of several tasks that has none.'),
    models: z
      .record(text, z.strictObject({ scan: text, change: text, verify: text }).partial())
      .describe("By agent, the model for each role. A task's own `model` wins."),
    profiles: z
      .record(text, z.strictObject({ budget, verify: z.boolean(), effort }).partial())
      .describe('By name, values for what a plan leaves unset.'),
    profile: text.describe('The profile for a plan that is run without --profile, or `off`.'),
    max_launches: count.describe('In one run of a plan, retries included. 200 unless set.'),
  })
  .partial();

export const mcp = z
  .strictObject({
    plans: z.boolean().describe('Agents may submit, follow and stop plans.'),
    agents: z
      .array(text)
      .describe("The agents that a submitted plan may use. Only the submitter's own kind, unless set."),
    approve_every_plan: z.boolean().describe('Even a submitted plan that only reads waits for a person.'),
    notes: z.boolean().describe('Agents may read notes, and with approval write and forget them.'),
  })
  .partial()
  .describe('The tools that agents get from `belay mcp`. They get none unless one is turned on.');

const hook = z
  .strictObject({
    name: text.max(64).optional(),
    event: z.enum(HOOK_EVENTS).describe('A `before_allow` hook vetoes an automatic allow unless it exits with 0.'),
    agent: text
      .optional()
      .describe("For a hook about one process, delivery or task: an agent's id, with * for any run of characters."),
    command: listOf(verbatim).describe('A program and its arguments, run with no shell and with JSON on stdin.'),
    timeout: positiveDuration.optional().describe('30s unless set.'),
  })
  .refine(({ event, agent }) => agent === undefined || !event.startsWith('run_'), {
    path: ['agent'],
    error: 'is for process_start and process_stop, after_delivery and after_task. A run has many agents',
  })
  .refine(({ event, agent }) => agent === undefined || event !== GATE_EVENT, {
    path: ['agent'],
    error: 'is not for before_allow, since whoever launches an agent chooses its id. Remove it',
  })
  .refine(({ command }) => command[0]?.trim() !== '', { path: ['command'], error: 'must start with a program' });

export const hooks = z.array(hook).max(32);
