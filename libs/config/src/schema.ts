import { z } from 'zod';
import { ADAPTER_NAMES } from '#agents/registry';
import { AGENTS_PER_RUN_MAX } from '#domain/limits';
import { RISKS } from '#domain/question';
import { gateway } from './gateway-schema.js';
import { notifications, recording, telemetry } from './output-schema.js';
import { policies } from './policy-schema.js';
import { prices } from './prices.js';
import { hooks, mcp, plans } from './run-schema.js';
import { sandbox } from './sandbox-settings.js';
import { count, label, listOf, notBlank, regex, text, uniqueBy, variables, verbatim } from './values.js';

const backend = z.enum(['pty', 'tmux', 'auto']).describe("Relayer's. Belay always uses a pseudo-terminal.");
const answer = verbatim
  .max(4096)
  .regex(/^[^\x00-\x1f\x7f]*$/, 'may not hold a control character; Belay adds the Enter');

const agent = z
  .strictObject({
    id: text.max(64).regex(/^[^\x00-\x1f\x7f-\x9f]*$/, 'may not hold a control character'),
    name: text.optional(),
    command: listOf(verbatim).optional().describe('The program and its arguments, run with no shell.'),
    shell: notBlank.optional().describe('A script for /bin/sh -c.'),
    cwd: verbatim.trim().optional().describe("From this file's directory."),
    env: variables.optional(),
    adapter: z.enum(ADAPTER_NAMES).optional().describe("Chosen by the program's name unless set."),
    labels: z.array(label).optional().describe('What its runner must have.'),
    backend: backend.optional(),
  })
  .refine(
    ({ command, shell }) => (command === undefined) !== (shell === undefined),
    'needs exactly one of `command` and `shell`',
  )
  .refine(({ command }) => command?.[0]?.trim() !== '', { path: ['command'], error: 'must start with a program' });

const interceptPattern = z.strictObject({
  pattern: regex.describe('RE2, on the line that asks.'),
  description: text.describe("Becomes the prompt's summary."),
  sensitive: z.boolean().optional().describe('The prompt asks for a credential.'),
  risk: z.enum(RISKS).optional(),
  allow: answer.optional().describe('The text that allows.'),
  deny: answer.optional().describe('The text that denies.'),
});

/** The one definition of a config file. The reader and the JSON Schema for editors both come from it. */
export const configFile = z
  .strictObject({
    $schema: z.string(),
    version: z.int().min(1).max(1, 'must be 1, the only version so far'),
    agents: z.array(agent).max(AGENTS_PER_RUN_MAX).superRefine(uniqueBy('id')).describe('What `belay up` starts.'),
    policies,
    sandbox,
    intercept_patterns: z
      .array(interceptPattern)
      .max(1_000)
      .describe('Prompts to recognise, besides those that the adapters know.'),
    secrets: z.array(notBlank).describe('Values to redact, besides those of secret-named variables.'),
    journal: notBlank.describe(
      "A SQLite file's path, a nats:// or kurrentdb:// URL, or `jetstream` for the services' own NATS. By default it is in the data folder.",
    ),
    prices,
    plans,
    mcp,
    hooks,
    gateway,
    notifications,
    telemetry,
    recording,
    backend,
    sessions: z
      .strictObject({ persist_on_exit: z.boolean(), cleanup_on_success: z.boolean() })
      .partial()
      .describe("Relayer's. It has no effect."),
    audit: z
      .strictObject({
        enabled: z.boolean(),
        mode: z.enum(['off', 'metadata', 'detailed']),
        path: verbatim,
        max_file_size_mb: count,
        max_files: count,
      })
      .partial()
      .describe("Relayer's. It has no effect, since the journal is always on."),
  })
  .partial()
  .meta({ title: 'Belay configuration' });

export type ConfigFile = z.output<typeof configFile>;

export const jsonSchema = (schema: z.ZodType = configFile) =>
  z.toJSONSchema(schema, { io: 'input', target: 'draft-7' });
