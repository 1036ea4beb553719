import { z } from 'zod';
import { type Actor, ROLES } from '#domain/actor';
import type { ProjectRules, RememberedRule } from '#domain/policy/remembered-rule';
import { PROMPT_KINDS } from '#domain/question';
import { Refusal } from '#domain/refusals';
import type { SharedDocument } from '#platform/shared-document';
import { parseJson } from '#platform/errors';

/** With the record of what was forgotten, the document still fits in one NATS message. */
const RULES_BYTES_MAX = 512 * 1024;
const FORGOTTEN_MAX = 500;

const values = z.array(z.string()).min(1);
const match = z
  .strictObject({
    commands: values,
    paths: values,
    hosts: values,
    tools: values,
    questions: values,
    kinds: z.array(z.enum(PROMPT_KINDS)),
    sandboxed: z.boolean(),
  })
  .partial();
const rule = z.strictObject({
  id: z.string(),
  scope: z.literal('project'),
  match,
  by: z.string(),
  at: z.string(),
  runId: z.string(),
  promptId: z.string(),
  project: z.strictObject({ runner: z.string(), root: z.string() }),
});
const actor = z.looseObject({ name: z.string(), role: z.enum(ROLES), connection: z.string() });
const stored = z.object({
  version: z.literal(1),
  rules: z.array(rule),
  forgotten: z.array(z.object({ id: z.string(), at: z.string(), actor })),
});

export const NO_PROJECT_RULES: ProjectRules = { rules: [], forgotten: [] };

/** The rules that are remembered beyond a run. They outlive the journals that tell how they were made. */
export class ProjectRuleStore {
  private last: { readonly text: string | undefined; readonly value: ProjectRules } = {
    text: undefined,
    value: NO_PROJECT_RULES,
  };

  constructor(private readonly document: SharedDocument) {}

  async read(): Promise<ProjectRules> {
    return this.parse(await this.document.read().catch(unavailable));
  }

  async checkRoom(): Promise<void> {
    if (Buffer.byteLength(JSON.stringify((await this.read()).rules)) > RULES_BYTES_MAX)
      throw new Refusal('too_many_rules');
  }

  add(added: readonly RememberedRule[]): Promise<void> {
    return this.change(({ rules, forgotten }) => ({ rules: [...rules, ...added], forgotten }));
  }

  /** Undefined if no project has that rule. */
  async forget(id: string, by: Actor, now: number): Promise<RememberedRule | undefined> {
    const found = (await this.read()).rules.find((each) => each.id === id);
    if (!found) return undefined;
    await this.change(({ rules, forgotten }) => ({
      rules: rules.filter((each) => each.id !== id),
      forgotten: [...forgotten, { id, at: new Date(now).toISOString(), actor: by }].slice(-FORGOTTEN_MAX),
    }));
    return found;
  }

  private change(edit: (before: ProjectRules) => ProjectRules): Promise<void> {
    return this.document
      .change((text) => `${JSON.stringify({ version: 1, ...edit(this.parse(text)) })}\n`)
      .catch(unavailable);
  }

  private parse(text: string | undefined): ProjectRules {
    if (text === undefined) return NO_PROJECT_RULES;
    if (text === this.last.text) return this.last.value;
    const { data } = stored.safeParse(parseJson(text.trimStart()));
    if (!data) {
      const fix = 'Restore remembered.json in the data folder, or remove it to forget them all.';
      throw new Refusal(
        'rules_unavailable',
        `The projects' remembered rules are damaged, or from a newer Belay. ${fix}`,
      );
    }
    this.last = { text, value: { rules: data.rules, forgotten: data.forgotten } };
    return this.last.value;
  }
}

function unavailable(error: unknown): never {
  throw Refusal.from(error)?.code === 'rules_unavailable' ? error : new Refusal('rules_unavailable');
}
