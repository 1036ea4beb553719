/** What the rule with `approvals: 2` matches. */
const isRisky = (subject) => subject?.startsWith('risky') ?? false;

/** Checks that nothing which needs two people is allowed, by an answer or by keys, before two have approved it. */
export class ApprovalWitness {
  #prompts = new Map();
  #hasRule = false;
  /** Keys that were accepted just before a reload brought the rule may still be written after it. */
  #hasAlwaysHadRule = true;

  constructor(must, count) {
    Object.assign(this, { must, count });
  }

  book({ type, data }) {
    const prompt = this.#prompts.get(data.promptId);
    if (type === 'RunStarted' || type === 'PolicyReloaded') {
      this.#hasRule = data.policy.rules.some(({ approvals }) => approvals === 2);
      this.#hasAlwaysHadRule &&= this.#hasRule;
      for (const each of this.#prompts.values()) each.needsTwo ||= this.#hasRule && isRisky(each.subject);
    }
    if (type === 'PromptDetected') {
      const needsTwo = this.#hasRule && isRisky(data.subject);
      this.#prompts.set(data.promptId, { actionId: data.actionId, subject: data.subject, needsTwo, names: new Set() });
    }
    if (type === 'ApprovalGiven') prompt.names.add(data.actor.name);
    if (type !== 'DecisionMade' || !prompt.needsTwo) return;
    if (data.decision === 'deny') return void (prompt.isDenied ||= data.by === 'human');
    const { names } = data.reason === 'already_allowed' ? this.#prompts.get(prompt.actionId) : prompt;
    this.must(data.decision === 'allow' && names.size >= 2, `${data.promptId} was allowed without two approvals`);
    this.must(!prompt.isDenied, `${data.promptId} was allowed after a deny`);
    this.count('allowed by two');
  }

  /** Keys that could answer are written while the runner knows of this dialog, whether or not the supervisor does. */
  typedAt(dialog) {
    const needsTwo = this.#hasAlwaysHadRule && dialog?.question.kind === 'confirm' && isRisky(dialog.question.subject);
    this.must(!needsTwo, 'keys were written to a dialog that needs two approvals');
  }
}
