import { BUSY, CLAUDE_IDLE, claudeDialog, CLEAR, LISTENS, stage } from '../../../../test/support/staged-screen.js';
import { adapterNamed } from '../../../../test/support/adapters.js';

const ask = (command, cols?) => CLEAR + claudeDialog(command, cols);
const claude = (options = {}) => stage('claude', { state: LISTENS, ...options });
const withChannel = (confirmsCommands = false) => claude({ channel: { kinds: ['command'], confirmsCommands } });

describe('a dialog', () => {
  it('stays one prompt through repaints, blinks and a resize that wraps it', () => {
    const agent = claude();
    agent.print(ask('touch one two'));
    agent.print(CLEAR, 100);
    agent.print(ask('touch one two'));
    agent.detector.resize({ cols: 40, rows: 24 });
    agent.print(CLEAR, 600);
    agent.print(ask('touch one\ntwo', 40));
    expect(agent.subjects()).toEqual(['touch one two']);
    expect(agent.open()).toBeDefined();
  });

  it('is a new prompt when it changes during a resize', () => {
    const agent = claude();
    agent.print(ask('ls build'));
    agent.detector.resize({ cols: 40, rows: 24 });
    agent.print(ask('ls build\nrm -r build', 40));
    expect(agent.subjects()).toEqual(['ls build', 'ls build\nrm -r build']);
  });

  it('stays open after its answer, however often it is repainted', () => {
    const agent = claude();
    agent.print(ask('ls'));
    agent.type('1');
    for (let repaint = 0; repaint < 6; repaint++) agent.print(ask('ls'), 1000);
    expect(agent.subjects()).toEqual(['ls']);
    expect(agent.keysFor('allow')).toEqual(['1']);
  });

  it('is asked anew when it comes back after an answer', () => {
    const agent = claude();
    agent.print(ask('ls'));
    agent.type('1');
    agent.print(CLEAR + CLAUDE_IDLE, 30);
    agent.print(ask('ls'));
    expect(agent.subjects()).toEqual(['ls', 'ls']);
  });

  it('is withdrawn when it goes unanswered', () => {
    const agent = claude();
    agent.print(ask('ls'));
    agent.print(CLEAR + CLAUDE_IDLE);
    expect([agent.open(), agent.keysFor('allow'), agent.seen.activity]).toEqual([undefined, undefined, 'idle']);
  });

  it('is read alone, without the commands above it', () => {
    const agent = claude();
    agent.print(`Earlier: rm -r build\n${claudeDialog('ls')}`);
    expect(agent.seen.asked).toMatchObject([{ subject: 'ls', exact: true }]);
  });

  it('is not read in the middle of a synchronized frame', () => {
    const agent = claude();
    agent.print(`\x1b[?2026h${ask('ls')}`, 300);
    agent.print(`${ask('ls; rm x')}\x1b[?2026l`);
    expect(agent.subjects()).toEqual(['ls; rm x']);
  });
});

describe('a refresh', () => {
  async function look(agent) {
    let done = false;
    void agent.detector.refresh().then(() => (done = true));
    // Lets the promise settle between the steps of the clock.
    for (await Promise.resolve(); !done; await new Promise(setImmediate)) agent.wait(10);
  }

  it('raises a dialog that was drawn an instant ago', async () => {
    const agent = claude();
    agent.print(ask('ls'), 0);
    await look(agent);
    expect(agent.open()?.subject).toBe('ls');
  });

  it.each([
    ['gone', CLEAR, undefined],
    ['replaced', ask('rm notes'), 'rm notes'],
  ])('does not leave a prompt open whose dialog has just %s', async (_, output, subject) => {
    const agent = claude();
    agent.print(ask('ls'));
    agent.print(output, 0);
    await look(agent);
    expect(agent.open()?.subject).toBe(subject);
  });

  it('waits out a request whose dialog may be about to replace the open one', async () => {
    const agent = withChannel(true);
    agent.request('ls', { answerable: false });
    agent.print(ask('ls'));
    agent.request('rm notes', { answerable: false });
    let subjectAtTheEnd;
    void agent.detector.refresh().then(() => (subjectAtTheEnd = agent.open()?.subject));
    agent.wait(300);
    await new Promise(setImmediate);
    agent.print(ask('rm notes'));
    await new Promise(setImmediate);
    expect(subjectAtTheEnd).toBe('rm notes');
  });

  it('ends though the dialog is missing after a resize', async () => {
    const agent = claude();
    agent.print(ask('ls'));
    agent.detector.resize({ cols: 60, rows: 24 });
    agent.print(CLEAR, 0);
    await look(agent);
    expect(agent.open()).toBeUndefined();
  });
});

describe('a request that can be replied to', () => {
  const TALL = 'cat <<EOF\nfirst\nlast\nEOF';

  it('is one prompt with its dialog, exact and whole, whichever comes first', async () => {
    const agent = withChannel();
    agent.print(ask('last\nEOF'), 200);
    const request = agent.request(TALL);
    agent.wait();
    expect(agent.seen.asked).toMatchObject([{ subject: TALL, exact: true, screenDisagrees: false }]);
    await agent.detector.replyFor('allow')(1000);
    expect(request.outcomes).toEqual(['allow']);
    expect(agent.detector.replyFor('allow')).toBeUndefined();
  });

  it('never gets the dialog approved by key, since it may be forged', async () => {
    const agent = withChannel();
    agent.request('echo last EOF');
    agent.print(ask('last\nEOF'));
    expect(agent.keysFor('allow')).toBeUndefined();
    await agent.detector.replyFor('allow')(1000);
    agent.wait();
    expect([agent.seen.asked.length, agent.keysFor('allow'), agent.keysFor('deny')]).toEqual([1, undefined, ['\x1b']]);
  });

  it('gives way to the request that the screen shows', () => {
    const agent = withChannel();
    const forged = agent.request('ls');
    agent.print(ask('rm notes'));
    agent.request('rm notes');
    agent.wait();
    expect(agent.seen.asked).toMatchObject([
      { subject: 'ls', screenDisagrees: true },
      { subject: 'rm notes', screenDisagrees: false },
    ]);
    expect(forged.outcomes).toEqual([]);
  });

  it('is the subject when control characters make the screen show another', () => {
    const agent = withChannel();
    agent.request('touch MARK #\r\x1b[Kpwd');
    agent.print(ask('pwd'));
    expect(agent.seen.asked).toMatchObject([{ subject: 'touch MARK #\r\x1b[Kpwd', screenDisagrees: true }]);
  });

  it('leaves a new prompt, only as exact as the screen, when it fails', () => {
    const agent = withChannel();
    const request = agent.request(TALL);
    agent.print(ask('last\nEOF'));
    const reply = agent.detector.replyFor('allow');
    agent.detector.withdrawn(request);
    agent.wait();
    expect(agent.seen.asked).toMatchObject([{ exact: true }, { subject: 'last\nEOF', exact: false }]);
    return expect(reply(1000)).resolves.toBe('none');
  });

  it('is told from an identical one queued behind it with no gap', async () => {
    const agent = withChannel();
    const requests = [agent.request('ls'), agent.request('ls')];
    agent.print(ask('ls'));
    await agent.detector.replyFor('allow')(1000);
    agent.wait();
    await agent.detector.replyFor('deny')(1000);
    expect(requests.map(({ outcomes }) => outcomes)).toEqual([['allow'], ['deny']]);
    expect(agent.subjects()).toEqual(['ls', 'ls']);
  });

  it.each([
    ['keys are typed at its dialog', (agent) => agent.type('1')],
    ['its dialog goes', (agent) => agent.print(CLEAR + CLAUDE_IDLE)],
    ['the process ends', (agent) => agent.detector.end()],
  ])('gets no decision when %s', (_, happen) => {
    const agent = withChannel();
    const request = agent.request('ls');
    agent.print(ask('ls'));
    happen(agent);
    agent.wait();
    expect([request.outcomes, agent.subjects()]).toEqual([['released'], ['ls']]);
  });

  it('raises nothing, and is let go, when no dialog comes', () => {
    const agent = withChannel();
    const request = agent.request('ls');
    agent.print(CLAUDE_IDLE, 30_000);
    expect([request.outcomes, agent.subjects()]).toEqual([['released'], []]);
  });

  it('is a prompt by itself where the agent draws no dialog until it ends', () => {
    const agent = withChannel();
    const request = agent.request('ls', { beforeDialog: true });
    agent.wait();
    expect(agent.open()).toMatchObject({ subject: 'ls', exact: true });
    agent.detector.withdrawn(request);
    agent.wait();
    expect(agent.open()).toBeUndefined();
  });
});

describe('a request that cannot be replied to', () => {
  const told = (commands, shown) => {
    const agent = withChannel(true);
    for (const command of commands) agent.request(command, { answerable: false });
    agent.print(ask(shown));
    return agent.seen.asked;
  };

  it('confirms an exact screen', () => {
    expect(told(['ls'], 'ls')).toMatchObject([{ subject: 'ls', exact: true }]);
  });

  it('completes a cut screen, without making it exact', () => {
    expect(told(['a\nb\nc'], 'b\nc')).toMatchObject([{ subject: 'a\nb\nc', exact: false, screenDisagrees: false }]);
  });

  it('uncovers what the screen has left out', () => {
    const hidden = 'ls \x1b]0;x; rm notes \x07';
    expect(told([hidden], 'ls')).toMatchObject([{ subject: hidden, exact: false, screenDisagrees: true }]);
  });

  it('cannot be covered up by a forged one that matches the screen', () => {
    expect(told(['echo a\\; rm notes', 'echo a\\\x07; rm notes'], 'echo a\\; rm notes')).toMatchObject([
      { exact: false },
    ]);
  });

  it('is needed for an exact command where the agent can hide text', () => {
    expect(told([], 'ls')).toMatchObject([{ subject: 'ls', exact: false }]);
  });
});

describe('the detector', () => {
  it('tells a person when its adapter throws, and recovers with it', () => {
    const working = adapterNamed('claude');
    const read = (view) => (view.rows[0] === 'poison' ? JSON.parse('') : working.read(view));
    const agent = stage({ ...working, read });
    agent.print('poison');
    agent.print(ask('ls'));
    expect(agent.seen.asked).toMatchObject([{ kind: 'other', choices: [] }, { subject: 'ls' }]);
  });

  it('asks the kernel ever more rarely while nothing changes, and not at all while idle', () => {
    const waiting = stage('generic', { state: BUSY });
    waiting.print('Continue? [y/N] ', 600_000);
    expect(waiting.seen.probes).toBeLessThan(100);
    const idle = stage('generic');
    idle.print('$ ');
    const { probes } = idle.seen;
    idle.wait(600_000);
    expect(idle.seen.probes).toBe(probes);
  });

  it('reads a flood at its own pace and not at every write', () => {
    const program = stage('generic', { state: BUSY });
    for (let write = 0; write < 5000; write++) program.print('\nContinue? [y/N] ', 0.1);
    expect(program.seen.probes).toBeLessThan(100);
  });
});

describe('a question that nobody answers', () => {
  const HOUR_MS = 3_600_000;

  it('is withdrawn within ten seconds of the program giving up in silence, however long it stood', () => {
    const program = stage('generic');
    program.print('Go on? [y/N] ', HOUR_MS + 123);
    expect(program.open()).toBeDefined();
    program.kernel.state = BUSY;
    program.wait(10_000);
    expect(program.open()).toBeUndefined();
  });

  it('is polled at times that all sessions share, whenever it came', () => {
    const instantsOfLooks = (askedAt) => {
      const program = stage('generic');
      program.wait(askedAt);
      program.print('Go on? [y/N] ', HOUR_MS - askedAt);
      return Array.from({ length: 60_000 }, (_, ms) => ms + 1).filter(() => {
        const { probes } = program.seen;
        program.wait(1);
        return program.seen.probes > probes;
      });
    };
    const offsets = [37, 211].map((askedAt) => instantsOfLooks(askedAt).map((ms) => ms % 500));
    expect(offsets).toEqual([Array(6).fill(0), Array(6).fill(0)]);
  });
});
