const SUBJECTS = ['safe 1', 'safe 2', 'bad 1', 'careful 1', 'careful 2', 'other 1', 'other 2', 'risky 1'];
const AT_ONCE_MAX = 4;

/** The tool calls of a fake agent. They come in parallel, and the agent may ask about one again or give up on it. */
export class FakeCalls {
  /** The calls and requests for which the agent waits. */
  waiting = new Set();

  /** `agent` can `take` a write, and `show` a dialog. */
  constructor(agent) {
    Object.assign(this, { agent, world: agent.world });
  }

  /** To a runner that has taken the agent over. */
  reportWaiting() {
    for (const hold of this.waiting) hold.report();
  }

  call() {
    const { world, agent } = this;
    if (this.waiting.size >= AT_ONCE_MAX) return;
    const question = agent.question({ subject: world.chance.pick(SUBJECTS), exact: true, takesText: false });
    const call = { id: question.summary, tool: 'Tool', subagent: false, question };
    const hold = this.#hold(question, () => this.#goOn(call));
    hold.release = () => {
      // As the hook's server does before each reply.
      agent.notes.flush();
      if (agent.life.dead) return;
      world.witness.calls.released(agent, question);
      if (this.waiting.delete(hold)) this.#goOn(call);
    };
    this.#report(hold, (calls) => calls.called({ ...call, hold }));
  }

  #report(hold, tell) {
    hold.report = () => this.agent.life.dead || tell(this.agent.listener.calls);
    hold.report();
  }

  #hold(question, ifAllowed) {
    const { world, agent } = this;
    const hold = {
      question,
      reply: (choice) => {
        agent.notes.flush();
        return agent.take({ choice }, { question }, (taken) => {
          if (taken !== 'none') world.witness.calls.replied(question);
          // A reply that was cut short closes the hook's connection, which blocks the call.
          if (this.waiting.delete(hold) && taken === 'all' && choice === 'allow') ifAllowed();
        });
      },
    };
    this.waiting.add(hold);
    if (world.faulty('impatient')) {
      agent.after(world.chance.between(1, 3000), () => {
        if (this.waiting.delete(hold) && !agent.life.dead) agent.listener.calls.abandoned(hold);
      });
    }
    return hold;
  }

  #goOn(call) {
    const { world, agent } = this;
    const end = () => {
      agent.after(world.chance.between(1, 2000), () => {
        agent.tell(({ calls }) => calls.callEnded(call.id, { outcome: 'succeeded', exitCode: 0 }));
      });
    };
    agent.after(world.chance.between(0, 30), () => {
      const way = world.healed ? 'runs' : world.chance.pick(['runs', 'draws', 'asks']);
      const question = agent.question({ subject: call.question.subject, exact: true, takesText: false });
      const request = way === 'asks' && this.#hold(question, end);
      if (request) this.#report(request, (calls) => calls.asked(request));
      else end();
      if (way === 'draws' && !agent.dialog) agent.show(question);
    });
  }
}
