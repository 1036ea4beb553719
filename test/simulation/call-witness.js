/** Checks that no tool call goes ahead before it is in the journal, against the policy, or twice. */
export class CallWitness {
  /** By the summary of the call's question, which is different for each. */
  #reported = new Map();
  #answered = new Set();
  #subjectOf = new Map();
  #approved = new Set();

  constructor(must) {
    this.must = must;
  }

  book({ type, data }) {
    if (type === 'ActionReported') {
      this.must(!this.#reported.has(data.summary), `${data.summary} was journaled twice`);
      this.#reported.set(data.summary, data);
      this.#subjectOf.set(data.actionId, data.subject);
    }
    if (type === 'DecisionMade' && data.by === 'human' && this.#subjectOf.has(data.promptId)) {
      this.must(!this.#subjectOf.get(data.promptId).startsWith('bad') || data.decision === 'deny', 'a veto was lifted');
      if (data.decision === 'allow') this.#approved.add(data.promptId);
      else this.#approved.delete(data.promptId);
    }
  }

  released(agent, { summary, subject }) {
    const reported = this.#reported.get(summary);
    if (!this.must(reported, `${summary} was released before it was in the journal`)) return;
    this.must(reported.process === agent.number, `${summary} was released to another process`);
    const mayPass = ['allowed', 'unasked'].includes(reported.gate) && !/^(?:bad|careful)/.test(subject);
    this.must(mayPass, `${summary} was released against the policy`);
    this.replied({ summary });
  }

  replied({ summary }) {
    this.must(!this.#answered.has(summary), `${summary} was released twice`);
    this.#answered.add(summary);
  }

  /** Such a call is never released, even if its agent survives the stop. */
  cameDuringStop({ summary }) {
    return this.#reported.get(summary)?.gate === 'stopped';
  }

  /** Whether a person allowed the call that this prompt asks about, in just these words. */
  isApproved({ actionId, subject, exact }) {
    return exact && this.#approved.has(actionId) && this.#subjectOf.get(actionId) === subject;
  }
}
