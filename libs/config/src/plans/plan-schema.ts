import { z } from 'zod';
import { GRANTS } from '#domain/grants';
import { NEEDS, TASK_ROLES } from '#domain/run/model/plan';
import { budget, effort, whole } from '../plan-values.js';
import { EXACT } from '../yaml-coercer.js';
import { label, listOf, notBlank, text, variables, verbatim } from '../values.js';

export const task = z.strictObject({
  id: text,
  agent: text.optional().describe("An agent of the config, or an adapter's name."),
  prompt: verbatim.optional().describe("The agent's first message."),
  model: text.optional(),
  effort: effort.optional(),
  instructions: z
    .boolean()
    .optional()
    .describe('Whether the rules of evidence follow its prompt. They do for a known agent, unless set.'),
  role: z.enum(TASK_ROLES).optional().describe('What it is for. Its grants and its wording decide, unless set.'),
  command: listOf(verbatim).optional().describe('A program and its arguments, run with no shell.'),
  shell: notBlank.optional().describe('A script for /bin/sh -c.'),
  depends_on: z.array(text.meta(EXACT)).meta(EXACT).optional(),
  needs: z.enum(NEEDS).optional().describe('How many of its dependencies must succeed. All, unless set.'),
  writes: z.boolean().optional().describe('True for a command and false for an agent, unless set.'),
  grants: z
    .array(z.enum(GRANTS))
    .meta(EXACT)
    .optional()
    .describe('What the policy may allow it, in place of `writes`.'),
  retry_safe: z.boolean().optional().describe('It may be retried, although it writes.'),
  review: z.boolean().optional().describe('It fails unless its last line is `VERDICT: APPROVE`.'),
  send_back_to: text.optional().describe('The task that it reviews, which runs again with the findings if it rejects.'),
  max_send_backs: whole.optional().describe('2 unless set, and at most 10.'),
  cwd: text.optional(),
  env: variables.optional(),
  labels: z.array(label).optional().describe("What the plan's runner must have."),
});

/** Checks only the types of a plan file's values. The domain validates what they mean. */
export const planFile = z
  .strictObject({
    $schema: z.string(),
    name: text.max(64),
    description: verbatim.max(2000),
    params: z.array(text).describe('Parameters that must be given, besides those that the plan shows it uses.'),
    labels: z.array(label),
    setup: notBlank.describe('A script for /bin/sh -c that prepares a fresh worktree, before any task.'),
    branch: text.describe(
      "The branch for the completed plan's work. Belay chooses a name unless this is set and free.",
    ),
    verify: z.boolean().describe("Whether a verifier is added. The config's `plans.verify` decides, unless set."),
    effort,
    model_fallback: z.boolean().describe("A task whose own `model` is refused is tried once on its agent's default."),
    budget,
    tasks: z.array(task),
  })
  .partial()
  .meta({ title: 'Belay plan' });
