import { until, useInstallation } from '../support/belay.js';

/** Stand-ins that draw Claude Code's dialogs in raw mode, and keep each byte that they are sent. */
const PRELUDE = String.raw`
stty raw -echo
say() { printf '%s\r\n' "$@"; }
rule() { printf "$1%.0s" $(seq 120); printf '\r\n'; }
clear() { printf '\033[2J\033[H'; }
ask() { clear; rule ─; say ' Read file'; rule ╌; say " Read($1)"; rule ╌; say ' Do you want to proceed?' ' ❯ 1. Yes' '   2. Yes, always' '   3. No' '' ' Esc to cancel'; }
key() { dd bs=1 count=1 status=none >> keys; }
rest() { exec cat >> stray; }
after() { until [ -e "$1" ]; do sleep 0.02; done; }
: > keys; : > stray
`;

const user = useInstallation();
beforeEach(() => user.up());

const allowEtc = () =>
  user.config({ policies: { rules: [{ name: 'docs', match: { paths: ['/usr/share/**'] }, action: 'allow' }] } });
const agent = (script, flags = ['--adapter', 'claude']) => user.script(PRELUDE + script, ['--name', 'agent', ...flags]);
const started = () => until('the agent', () => user.file('stray') !== undefined);

/** Ends the run, so that nothing more can come, and gives all that the agent was sent. */
async function sent(runId) {
  await user.json('end', runId);
  return { keys: user.file('keys'), stray: user.file('stray') };
}

describe('an answer', () => {
  it('sends no Enter to a menu whose marker never reaches the chosen option', async () => {
    const runId = await agent(
      `rule ─; say ' Trust this folder?' '' ' /project' '' ' ❯ No, exit' '   Yes, I trust this folder' '' ' Enter to confirm · Esc to cancel'; rest`,
    );
    const { id, kind } = await user.prompt(runId);
    expect(kind).toBe('trust');
    expect((await user.json('allow', id)).error).toBe('delivery_uncertain');
    expect((await sent(runId)).stray).toBe('\x1b[B');
  });

  it('denies by the one key that does, and never types a word into a menu', async () => {
    const runId = await agent('ask /etc/hosts; key; clear; rest');
    const { id } = await user.prompt(runId);
    expect((await user.json('answer', id, 'no')).error).toBe('unsupported_decision');
    await user.json('deny', id);
    await until('the key', () => user.file('keys'));
    expect(await sent(runId)).toEqual({ keys: '\x1b', stray: '' });
  });

  it('is sent once to a dialog that stays, which then goes to a person as not taken', async () => {
    const runId = await agent(
      'ask /usr/share/a; key; for i in 1 2 3; do sleep 0.3; printf "\\033[H"; rule ─; done; rest',
      ['--adapter', 'claude', ...allowEtc()],
    );
    const again = await user.prompt(runId);
    const [first] = await user.events(runId, 'DecisionMade');
    expect(again).toMatchObject({ notTakenOf: first.data.promptId, evaluation: { reason: 'answer_not_taken' } });
    expect((await user.belay(['prompts'])).stdout).toContain('may still be queued');
    expect(await sent(runId)).toEqual({ keys: '1', stray: '' });
  });

  it('has no trailing Enter that could land on the next dialog', async () => {
    const runId = await agent('ask /usr/share/a; key; ask /etc/hosts; rest', ['--adapter', 'claude', ...allowEtc()]);
    expect((await user.prompt(runId)).subject).toBe('/etc/hosts');
    expect(await sent(runId)).toEqual({ keys: '1', stray: '' });
  });

  it('is refused as stale once its dialog has been swapped for another', async () => {
    const runId = await agent('ask /etc/hosts; after swap; ask /etc/passwd; : > swapped; rest');
    const { id } = await user.prompt(runId);
    user.write('swap');
    await until('the swap', () => user.file('swapped') !== undefined);
    expect((await user.api(`/api/prompts/${id}/answer`, { decision: 'allow' })).error.code).toBe('decision_stale');
    expect((await sent(runId)).stray).toBe('');
  });
});

describe('a line', () => {
  it('is refused while a dialog is open, which its Enter would approve', async () => {
    const runId = await agent('ask /etc/hosts; rest');
    await user.prompt(runId);
    expect((await user.json('send', 'agent', 'how is it going')).error).toBe('line_prompt_pending');
    expect((await sent(runId)).stray).toBe('');
  });

  it('has its Enter withheld when a dialog opens behind its text, and is uncertain until someone resolves it', async () => {
    const runId = await agent(`: > ready; head -c 8 > keys; printf 'Delete everything? [y/N] '; rest`, []);
    await until('the agent', () => user.file('ready') !== undefined);
    const { error } = (await user.json('send', 'agent', 'carry on')).items[0];
    expect(error.code).toBe('delivery_uncertain');
    const { id } = await user.prompt(runId);
    expect((await user.json('deny', id)).error).toBe('delivery_uncertain');
    expect((await user.json('resolve', error.deliveryId, '--as', 'not-written')).code).toBe(0);
    expect((await user.json('status', runId)).items).toMatchObject([{ frozen: false }]);
    expect(await sent(runId)).toEqual({ keys: 'carry on', stray: '' });
  });

  it('is a bracketed paste where the agent asked for that, with an Enter that comes apart from it', async () => {
    const keep = `process.stdin.on('data', (bytes) => fs.appendFileSync('reads', JSON.stringify(String(bytes)) + '\\n')); fs.writeFileSync('reads', '')`;
    user.write('keep.cjs', `const fs = require('fs'); ${keep}`);
    const runId = await agent(`printf '\\033[?2004h'; exec node keep.cjs`, []);
    await until('the agent', () => user.file('reads') !== undefined);
    expect((await user.json('send', 'agent', 'two\nlines')).error).toBe('line_invalid');
    expect((await user.json('send', 'agent', 'early\x1b[201~end')).error).toBe('line_invalid');
    await user.json('send', 'agent', 'hello');
    await until('the Enter', () => user.file('reads').includes('\\r'));
    expect(
      user
        .file('reads')
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line)),
    ).toEqual(['\x1b[200~hello\x1b[201~', '\r']);
    await user.json('end', runId);
  });

  it('is not left queued for the next question of a program that is busy', async () => {
    await user.script('echo ready; : > stray; exec sleep 600', ['--name', 'agent']);
    await started();
    expect((await user.json('send', 'agent', 'y')).items).toMatchObject([{ error: { code: 'not_written' } }]);
  });

  it('is not taken for a question when the terminal echoes it', async () => {
    const runId = await user.script('echo ready; : > stray; exec cat > stray', ['--name', 'agent']);
    await started();
    for (const line of ['hello', 'how are you?'])
      expect((await user.json('send', 'agent', line)).items).toMatchObject([{ outcome: 'applied' }]);
    await until('both lines', () => user.file('stray') === 'hello\nhow are you?\n');
    expect(await user.events(runId, 'PromptDetected')).toEqual([]);
  });

  it('is reported as written and no more than that, since the agent may not be listening', async () => {
    await agent('exec cat > /dev/null', []);
    await started();
    expect((await user.belay(['send', 'agent', 'hello'])).stdout).toMatch(
      /^Delivery \S+ was written to the terminal of agent\.\n$/,
    );
  });

  it('gives up on an agent that reads nothing, which can then still be stopped', async () => {
    const runId = await agent('exec sleep 600', []);
    await started();
    const send = () => user.api(`/api/runs/${runId}/agents/agent/lines`, { text: 'x'.repeat(4000) });
    const { error } = await until('the terminal to be full', () => send().then((reply) => reply.error && reply));
    expect(['delivery_uncertain', 'not_written']).toContain(error.code);
    expect((await user.json('stop', 'agent')).code).toBe(0);
  });
});
