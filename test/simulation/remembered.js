/** The store of the projects' rules, which all supervisors share. It is slow, and may fail. */
export class FakeRuleStore {
  #text;

  constructor(world) {
    this.world = world;
  }

  get rules() {
    return this.#text ? JSON.parse(this.#text).rules : [];
  }

  portFor(life) {
    const soon = async () => {
      await new Promise((resolve) => life.after(this.world.chance.between(0, 3), resolve));
      if (this.world.faulty('ruleStore')) throw new Error('the store is away');
    };
    const change = (edit) => {
      this.#text = edit(this.#text);
      this.world.witness.remembered.stored(this.rules);
    };
    return { read: () => soon().then(() => this.#text), change: (edit) => soon().then(() => change(edit)) };
  }
}

/** Checks that a remembered rule is journaled before it is stored, and allows only its own subject while it lasts. */
export class RememberedWitness {
  #made = new Map();
  #inForce = new Set();
  #subjectOf = new Map();

  constructor(must, count) {
    Object.assign(this, { must, count });
  }

  book({ type, data }) {
    if (type === 'PromptDetected') this.#subjectOf.set(data.promptId, data.exact ? data.subject : null);
    if (type === 'RuleRemembered') {
      this.#made.set(data.remembered.id, this.#subjectOf.get(data.promptId));
      this.#inForce.add(data.remembered.id);
    }
    if (type === 'ProjectRulesLoaded') for (const { id } of data.rules) this.#inForce.add(id);
    if (type === 'RuleForgotten') this.#inForce.delete(data.ruleId);
    const allows = type === 'DecisionMade' || (type === 'ActionReported' && data.gate === 'allowed');
    if (!allows || data.reason !== 'remembered') return;
    const subject = data.subject ?? this.#subjectOf.get(data.promptId);
    const id = data.rule.replace('remembered:', '');
    this.must(this.#inForce.has(id), `${subject} was allowed by a rule that is forgotten`);
    this.must(subject && this.#made.get(id) === subject, `${subject} was allowed by a rule for something else`);
    this.count('allowed as remembered');
  }

  stored(rules) {
    for (const { id } of rules) this.must(this.#made.has(id), `rule ${id} was stored before it was in the journal`);
  }
}
