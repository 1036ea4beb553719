import { ANN, BO, HOSTING, identity, Scenario } from '../../../test/scenario.js';
import { completionOf } from '../completion.js';
import { refusalToStart } from '../decide.js';

let run;
beforeEach(() => (run = new Scenario()));

const end = () => run.when({ type: 'End', actor: ANN });
const loseRunner = () => run.when({ type: 'RecordRunnerLost', hostingId: HOSTING.id });
const takeOver = (fields = {}) => run.when({ type: 'TakeOver', outageAt: null, runnerLost: false, ...fields });

describe("an agent's status", () => {
  it('shows a new process before it is running', () => {
    run = new Scenario({ started: false });
    expect(run.agent).toMatchObject({ process: 1, status: 'starting' });
    expect(run.effects).toEqual(['launch a', 'launch b']);
  });

  it('is waiting while a prompt is pending, also one that raced the start', () => {
    run = new Scenario({ started: false });
    run.facts(run.started(), run.opened('other'));
    expect(run.agent.status).toBe('waiting');
    run.close();
    expect(run.agent.status).toBe('running');
  });

  it('stays stopping when a prompt is raised during a stop, which the policy leaves alone', () => {
    run.ask('Stop');
    expect(run.open('safe')).not.toContain('DecisionMade');
    expect(run.agent.status).toBe('stopping');
  });
});

describe('stop', () => {
  it('ends one agent, whose prompt stays until the exit arrives', () => {
    run.open('other');
    run.ask('Stop');
    expect(run.effects).toEqual(['stop a']);
    expect(run.pending).toBeDefined();
    expect(run.exit()).toEqual(['PromptWithdrawn', 'ProcessExited']);
    expect(run.snapshot.agents.map(({ status }) => status)).toEqual(['stopped', 'running']);
    expect(run.pending).toBeUndefined();
  });

  it('is refused while an answer or a line is being written', () => {
    run.line();
    expect(run.ask('Stop')).toBe('line_in_flight');
    run.finding();
    run.open('safe');
    expect(run.ask('Stop')).toBe('decision_in_flight');
  });

  it('is taken while keys are being written, which still hold back a start', () => {
    run.ask('HoldHand');
    run.type();
    expect(run.ask('Restart')).toBe('decision_in_flight');
    expect(run.ask('Stop')).toEqual(['StopRequested']);
    run.exit();
    expect(run.ask('Start')).toBe('decision_in_flight');
  });
});

describe('start and restart', () => {
  it('starts only an agent that is down', () => {
    expect(run.ask('Start')).toBe('agent_still_running');
    run.ask('Stop');
    expect(run.ask('Start')).toBe('agent_still_running');
  });

  it('restarts by stopping and then starting', () => {
    expect(run.ask('Restart')).toEqual(['StopRequested']);
    expect(run.exit()).toEqual(['ProcessExited', 'LaunchRequested']);
  });

  it('starts nothing after an unconfirmed stop', () => {
    run.ask('Restart');
    const accepted = run.state.run;
    run.facts(run.fact('Survived'));
    expect(completionOf({ type: 'Restart', agentId: 'a' }, accepted, run.state.run).code).toBe('stop_unconfirmed');
    expect(run.exit()).toEqual(['ProcessExited']);
  });

  it('leaves the agent down and its run live after a failed start, for an explicit retry', () => {
    run.exit('b');
    run.ask('Restart');
    run.exit();
    expect(run.facts(run.fact('NotStarted', { message: 'no such program' }))).toEqual(['LaunchFailed']);
    expect(run.wait(60_000)).toEqual([]);
    expect(run.ask('Start')).toEqual(['LaunchRequested']);
  });

  it("does not let an old process's prompt or exit touch its replacement", () => {
    run.ask('Restart');
    run.exit();
    run.facts(run.started());
    expect(
      run.facts(run.opened('safe', { process: 1 }), run.fact('Exited', { process: 1, exitCode: 1, signal: null })),
    ).toEqual([]);
  });

  it('refuses a run of more agents than the limit', () => {
    expect(refusalToStart(ANN, 512)).toBeUndefined();
    expect(refusalToStart(ANN, 513)).toBe('too_many_agents');
  });
});

describe('the end of a run', () => {
  it('comes by itself once all agents have exited on their own, but not after a stop', () => {
    run.exit('a');
    expect(run.exit('b')).toEqual(['ProcessExited', 'RunEnded']);
    run = new Scenario();
    run.ask('Stop');
    run.exit('a');
    expect(run.exit('b')).toEqual(['ProcessExited']);
  });

  it('accepts nothing new, lets the write in flight settle, and leaves no prompt or hand', () => {
    run.line();
    run.ask('HoldHand', { agentId: 'b' });
    run.open('other', { agentId: 'b' });
    end();
    expect(run.effects).toEqual(['stop b']);
    expect(run.answer()).toBe('runtime_stopped');
    expect(run.finding()).toEqual(['DeliverySettled', 'StopRequested']);
    run.exit('a');
    expect(run.exit('b')).toEqual(['PromptWithdrawn', 'ProcessExited', 'HandReleased', 'RunEnded']);
  });

  it('is not caused by a supervisor that leaves, which settles its write and begins no other', () => {
    run.line();
    run.open('safe');
    run.draining = true;
    expect(run.answer()).toBe('runtime_stopped');
    expect(run.finding()).toEqual(['DeliverySettled']);
    expect(run.snapshot.status).toBe('live');
  });

  it("is caused by the runner's shutdown", () => {
    run.facts({ type: 'RunnerShuttingDown' });
    expect(run.snapshot).toMatchObject({ status: 'ending', endReason: 'runner_shutdown' });
  });
});

describe('a failed journal', () => {
  beforeEach(() => run.open('other'));

  it.each(['SendLine', 'Type', 'Resize', 'HoldHand', 'ReleaseHand', 'Start', 'Restart'])('refuses %s', (type) => {
    run.journalFailed = true;
    expect(run.ask(type, { agentId: 'b' })).toBe('audit_unavailable');
  });

  it('refuses answers and facts, and shows every agent frozen', () => {
    run.journalFailed = true;
    expect(run.answer()).toBe('audit_unavailable');
    expect(run.open('safe', { agentId: 'b' })).toBe('audit_unavailable');
    expect(run.snapshot.agents.map(({ frozenBy }) => frozenBy)).toEqual(['audit_unavailable', 'audit_unavailable']);
  });

  it('still takes a stop, even with a write whose outcome cannot be journaled', () => {
    run.answer();
    run.journalFailed = true;
    expect(run.ask('Stop')).toEqual(['StopRequested']);
  });

  it('journals such a stop later, with its actor', () => {
    run.facts(run.fact('StoppedUnjournaled', { actor: BO }), run.fact('Exited', { exitCode: null, signal: 'SIGTERM' }));
    expect(run.last('StopRequested')).toMatchObject({ actor: BO, journaledLate: true });
    expect(run.agent.status).toBe('stopped');
  });

  it('is recorded first, and once, by the thaw that ends it', () => {
    expect(run.when({ type: 'Thaw', actor: BO })).toBe('not_frozen');
    expect(takeOver({ outageAt: 5, thawedBy: BO })).toEqual(['JournalRecovered', 'EpochTaken']);
    expect(run.last('EpochTaken')).toEqual({ epoch: 2, reason: 'thaw', actor: BO });
    expect(takeOver({ outageAt: 5 })).toEqual(['EpochTaken']);
  });
});

describe('recovery', () => {
  it('asks the runner about a delivery of an earlier epoch, and keeps its slot meanwhile', () => {
    run.open('safe');
    expect(run.effects).toEqual([]);
    takeOver();
    expect(run.effects).toEqual(['inquire a']);
    expect(run.line()).toBe('decision_in_flight');
  });

  it('gives a holder a fresh lease', () => {
    run.ask('HoldHand');
    run.now += 60_000;
    expect(takeOver()).toEqual(['EpochTaken']);
  });

  it("ends a dead runner's sessions as lost, and needs their launch spec again", () => {
    run.open('other');
    expect(loseRunner()).toEqual(['RunnerLost', 'PromptWithdrawn', 'ProcessLost', 'ProcessLost']);
    expect(run.agent).toMatchObject({ status: 'lost', exitCode: null });
    expect(run.ask('Start')).toBe('launch_spec_lost');
    const hosted = { hosting: { ...HOSTING, id: 'hosting-2' }, agents: [identity('a')] };
    expect(run.ask('Start', { hosted })).toEqual(['RunHosted', 'LaunchRequested']);
    expect(run.ask('Start', { agentId: 'b' })).toBe('launch_spec_lost');
  });

  it('journals the late exit of a replaced process with its real outcome, once, and changes no status', () => {
    const lateExit = run.fact('Exited', { exitCode: 3, signal: null });
    loseRunner();
    run.ask('Start', { hosted: { hosting: { ...HOSTING, id: 'hosting-2' }, agents: [identity('a')] } });
    expect(run.facts(lateExit)).toEqual(['ProcessExited']);
    expect(run.last('ProcessExited')).toMatchObject({ process: 1, exitCode: 3, reason: 'process_exit_stale' });
    expect(run.agent).toMatchObject({ process: 2, status: 'starting', exitCode: null });
    expect(run.when(run.lastBatch)).toEqual([]);
  });

  it('ends a run whose runner and supervisor both died', () => {
    expect(takeOver({ runnerLost: true }).at(-1)).toBe('RunEnded');
    expect(run.snapshot.endReason).toBe('runner_lost');
  });
});

it('keeps a state that does not grow with finished prompts', () => {
  const sizeAfter = (prompts) => {
    for (let prompt = 0; prompt < prompts; prompt++) {
      run.wait(500);
      run.open(`safe ${prompt % 10}`);
      run.finding();
    }
    return JSON.stringify(run.state.run.sessions).length;
  };
  const early = sizeAfter(20);
  expect(sizeAfter(2000)).toBeLessThan(early + 20);
});
