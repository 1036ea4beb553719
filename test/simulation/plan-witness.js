/** Holds the tasks that really run against the plan, and against what the journal has stored of them. */
export class PlanWitness {
  #plan;
  #tasks = new Map();
  #isPaused = false;
  #isEnding = false;
  #isRunnerGivenUp = false;
  #dispatches = 0;
  #transientRetries = 0;
  #isCommitted = false;
  #isCommitJournaled = false;
  #isDelivered = false;
  #isRunnerLost = false;

  constructor(must) {
    this.must = must;
  }

  spawned(agent) {
    const task = this.#tasks.get(agent.agentId);
    if (!task) return;
    const { id, dependsOn, needs } = task;
    this.must(task.isDispatched, `task ${id} was launched without a durable dispatch, or twice`);
    Object.assign(task, { isDispatched: false, agent, hasCalled: false });
    const model = task.hasFallenBack ? null : (task.assignment?.model ?? null);
    this.must(agent.model === model, `task ${id} was launched on the model ${agent.model}`);
    const running = [...this.#tasks.values()].filter((each) => each.agent?.alive);
    this.must(running.length <= this.#plan.budget.workers, `task ${id} was launched with no worker free`);
    const others = dependsOn.map((other) => this.#tasks.get(other));
    this.must(
      others.every(({ status, agent }) => status && !agent?.alive),
      `task ${id} was launched before its dependencies had ended`,
    );
    const dependents = [...this.#tasks.values()].filter((each) => each.dependsOn.includes(id));
    this.must(
      dependents.every(({ status, agent }) => !agent?.alive && status !== 'succeeded'),
      `task ${id} was launched under a task that rests on its earlier work`,
    );
    const isMet =
      needs === 'all'
        ? others.every(({ status }) => status === 'succeeded')
        : others.some(({ status }) => status === 'succeeded' || status === 'cancelled');
    this.must(others.length === 0 || isMet, `task ${id} was launched although its dependencies had failed`);
  }

  outputWritten(id) {
    const task = this.#tasks.get(id);
    this.must(
      ['succeeded', 'cancelled'].includes(task.status) ||
        (task.status && (task.review || task.sendBack || task.agent.said === 'STATUS: BLOCKED')),
      `the output of ${id} was kept while it was ${task.status}`,
    );
    this.must(!task.hasOutput, `the output of ${id} was kept twice`);
    task.hasOutput = true;
  }

  /** What the last runner had begun and not reported, the next may do again. */
  runnerStarted() {
    this.#isCommitted = this.#isCommitJournaled;
    for (const task of this.#tasks.values()) task.hasOutput &&= task.isOutputJournaled;
  }

  committed(name) {
    const tasks = [...this.#tasks.values()];
    this.must(!this.#isCommitted, "the plan's work was committed twice");
    this.must(
      tasks.every(({ status, agent }) => status && !agent?.alive),
      "the plan's work was committed before its tasks had ended",
    );
    this.must(
      (name === 'asked') === tasks.every(({ status, added }) => added || status === 'succeeded'),
      `the plan's work went to the wrong branch, ${name}`,
    );
    this.#isCommitted = true;
  }

  book({ type, data }) {
    if (type === 'RunStarted') this.#plan = data.plan;
    if (!this.#plan) return;
    const task = this.#tasks.get(data.agentId);
    switch (type) {
      case 'RunStarted':
        for (const each of data.plan.tasks)
          this.#tasks.set(each.id, {
            ...each,
            attempts: 0,
            retried: [],
            sentBack: 0,
            status: each.kept ? 'succeeded' : undefined,
          });
        return;
      case 'PlanPaused':
      case 'PlanUnpaused':
        return void (this.#isPaused = type === 'PlanPaused');
      case 'RunEndRequested':
        return void (this.#isEnding = true);
      case 'TaskOutputKept':
        return void (task.isOutputJournaled = true);
      case 'WorkCommitted':
        this.#isDelivered = data.problem === null;
        return void (this.#isCommitJournaled = true);
      case 'RunnerLost':
        this.#isRunnerLost = true;
        return void (this.#isRunnerGivenUp = data.givenUp);
      case 'StopRequested':
        if (data.reason === 'stalled')
          this.must(
            task.agent.longestSilenceMs >= this.#plan.budget.stallMs,
            `task ${task.id} was taken for stalled, and was not`,
          );
        return void (task.isStopped ||= data.reason === 'stop');
      case 'TaskDispatched':
        return this.#dispatch(task);
      case 'ActionReported':
        return void (task.hasCalled ||= data.kind !== 'network');
      case 'TaskRequeued':
        return this.#requeue(task, data.reason);
      case 'TaskEnded':
        this.must(
          !task.status && (this.#isRunnerGivenUp || !task.agent?.alive),
          `task ${task.id} ended twice, or before its process`,
        );
        this.must(
          data.status !== 'succeeded' || task.agent?.hasFinished,
          `task ${task.id} is said to have succeeded, and did not`,
        );
        this.must(
          data.status !== 'succeeded' || !task.review || task.agent.said === 'VERDICT: APPROVE',
          `review ${task.id} is said to have succeeded, and did not approve`,
        );
        return void (task.status = data.status);
      case 'TaskReopened':
        return this.#reopen(task, data);
      case 'RunEnded': {
        const statuses = [...this.#tasks.values()].map(({ status }) => status);
        this.must(!statuses.includes(undefined), 'the plan ended before one of its tasks');
        this.must(
          !this.#plan.delivery || this.#isCommitJournaled || this.#isRunnerLost,
          'the plan ended before its work was committed',
        );
        const isDone = [...this.#tasks.values()].every(({ status, added }) => added || status === 'succeeded');
        this.must(
          (data.plan === 'completed') === (isDone && (!this.#plan.delivery || this.#isDelivered)),
          `the plan is wrongly said to be ${data.plan}`,
        );
      }
    }
  }

  #reopen(task, { work, rejections }) {
    this.must(!this.#isEnding, `task ${task.id} was reopened in a plan that was ending`);
    this.must(task.status && task.status !== 'cancelled', `task ${task.id} was reopened while it was ${task.status}`);
    if (task.id === work) {
      for (const review of rejections.map(({ taskId }) => this.#tasks.get(taskId))) {
        const { said, exitCode } = review.agent;
        this.must(review.review ? said === 'VERDICT: REJECT' : exitCode > 0, `${review.id} did not reject ${work}`);
        this.must(review.sentBack++ < review.sendBack.times, `${review.id} sent work back too often`);
      }
    }
    Object.assign(task, {
      status: undefined,
      attempts: 0,
      retried: [],
      hasOutput: false,
      isOutputJournaled: false,
      isStopped: false,
    });
  }

  #requeue(task, reason) {
    const earned = {
      stalled: this.#plan.budget.retries,
      transient: Number(task.agent.error === 'transient' && this.#transientRetries < 2),
      model_refused: Number(task.agent.error === reason && task.assignment?.fallsBack && !task.hasFallenBack),
      incomplete: Number(task.agent.said === 'STATUS: BLOCKED'),
    };
    const hasDoneNothing = reason === 'model_refused' && task.agent.calls && !task.hasCalled;
    const mayRepeat = task.retrySafe || task.grants.length === 1 || hasDoneNothing;
    const used = task.retried.filter((earlier) => earlier === reason).length;
    this.must(mayRepeat && used < earned[reason], `task ${task.id} was retried too often`);
    task.retried.push(reason);
    task.hasFallenBack ||= reason === 'model_refused';
    this.#transientRetries += Number(reason === 'transient');
  }

  #dispatch(task) {
    const { launches } = this.#plan.budget;
    this.must(!this.#isPaused && !this.#isEnding, `task ${task.id} was dispatched in a plan that was paused or ending`);
    this.must(!task.status && !task.isStopped, `task ${task.id} was dispatched after it had ended or was stopped`);
    this.must(task.attempts++ === task.retried.length, `task ${task.id} was run again without a retry`);
    this.must(++this.#dispatches <= launches, 'the cap on launches was passed');
    task.isDispatched = true;
  }
}
