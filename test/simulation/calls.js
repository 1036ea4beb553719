const SUBJECTS = ['safe 1', 'safe 2', 'bad 1', 'careful 1', 'careful 2', 'other 1', 'other 2', 'risky 1'];
const AT_ONCE_MAX = 4;

/** The tool calls of a fake agent. They come in parallel, and the agent may ask about one again or give up on it. */
export class FakeCalls {
  /** The calls and requests for which the agent waits. */
  waiting = new Set();

  /** `agent` can `take` a write, and `show` a dialog. */
  constructor(agent) {
    Object.assign(this, { agent, world: agent.world, listener: agent.listener.calls });
  }

  call() {
    const { world, agent } = this;
    if (this.waiting.size >= AT_ONCE_MAX) return;
    const question = agent.question({ subject: world.chance.pick(SUBJECTS), exact: true, takesText: false });
    const call = { id: question.summary, tool: 'Tool', subagent: false, question };
    const hold = this.#hold(question, () => this.#goOn(call));
    hold.release = () => {
      world.witness.calls.released(agent, question);
      if (this.waiting.delete(hold)) this.#goOn(call);
    };
    this.listener.called({ ...call, hold });
  }

  #hold(question, ifAllowed) {
    const { world, agent } = this;
    const hold = {
      question,
      reply: (choice) =>
        agent.take({ choice }, { question }, (taken) => {
          if (taken !== 'none') world.witness.calls.replied(question);
          // A reply that was cut short closes the hook's connection, which blocks the call.
          if (this.waiting.delete(hold) && taken === 'all' && choice === 'allow') ifAllowed();
        }),
    };
    this.waiting.add(hold);
    if (world.faulty('impatient')) {
      agent.life.after(world.chance.between(1, 3000), () => {
        if (agent.alive && this.waiting.delete(hold)) this.listener.abandoned(hold);
      });
    }
    return hold;
  }

  #goOn(call) {
    const { world, agent } = this;
    const end = () => {
      agent.life.after(world.chance.between(1, 2000), () => {
        if (agent.alive) this.listener.callEnded(call.id, { outcome: 'succeeded', exitCode: 0 });
      });
    };
    agent.life.after(world.chance.between(0, 30), () => {
      if (!agent.alive) return;
      const way = world.healed ? 'runs' : world.chance.pick(['runs', 'draws', 'asks']);
      const question = agent.question({ subject: call.question.subject, exact: true, takesText: false });
      if (way === 'asks') this.listener.asked(this.#hold(question, end));
      else end();
      if (way === 'draws' && !agent.dialog) agent.show(question);
    });
  }
}
