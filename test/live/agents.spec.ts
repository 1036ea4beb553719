import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Installation, until } from '../support/belay.js';
import { startAnthropicModel } from '../support/models/anthropic.js';
import { startGeminiModel } from '../support/models/gemini.js';
import { startChatModel } from '../support/models/openai-chat.js';
import { startResponsesModel } from '../support/models/openai-responses.js';
import { prepareClaude, prepareCodex, prepareGemini, prepareOpenCode } from '../support/real-agent.js';

const RULES = [
  { name: 'forbidden', match: { commands: ['touch *denied*'] }, action: 'deny' },
  { name: 'harmless', match: { commands: ['touch *allowed*'] }, action: 'allow' },
  { name: 'log', match: { paths: ['allowed.log'] }, action: 'allow' },
  { name: 'usual', match: { questions: ['Which cache?'] }, action: 'allow', choose: 'cache-3' },
];

const lines = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join('\n');
const TALL_ALLOWED = lines(60, (index) => `touch allowed-${index}`);
/** Whichever end of it an agent shows, only allowed commands are on the screen. */
const TALL_DENIED = lines(121, (index) => (index === 60 ? 'touch denied-inside' : `touch allowed-tall-${index}`));

const AGENTS = [
  {
    name: 'claude',
    startModel: startAnthropicModel,
    prepare: prepareClaude,
    asks: { tool: 'AskUserQuestion', one: { multiSelect: false }, several: { multiSelect: true } },
    dialog: `${'╌'.repeat(60)}\n Do you want to proceed?\n${'─'.repeat(60)}\n Bash command\n${'╌'.repeat(60)}\n touch allowed-shown\n${'╌'.repeat(60)}\n Do you want to proceed?\n ❯ 1. Yes\n   2. No\n\n tab to amend · esc to cancel`,
  },
  {
    name: 'codex',
    startModel: startResponsesModel,
    prepare: prepareCodex,
    flags: ['--enable', 'default_mode_request_user_input'],
    asks: { tool: 'functions.request_user_input', one: { id: 'store' } },
    dialog: '\nWould you like to run the following command?\n\nEnvironment: local\n\n$ touch allowed-shown',
  },
  {
    name: 'gemini',
    startModel: startGeminiModel,
    prepare: prepareGemini,
    asks: { tool: 'ask_user', one: { type: 'choice' }, several: { type: 'choice', multiSelect: true } },
    dialog: `╰────────╯\n? Shell  touch allowed-shown\n╭────────╮\n│ touch allowed-shown │\n╰────────╯\nAllow execution of [Shell]?\n\n● 1. Allow once\n  2. No`,
    // Its hook cannot answer, and a key vouches only for what the screen proves.
    tallNeedsAPerson: true,
  },
  {
    name: 'opencode',
    startModel: startChatModel,
    prepare: prepareOpenCode,
    asks: { tool: 'question', one: {}, several: { multiple: true } },
    dialog:
      '△ Permission required\n  # Shell command\n\n$ touch allowed-shown\n\n\n Allow once   Allow always   Reject',
  },
];

describe.each(AGENTS)('the real $name', ({ name, startModel, prepare, flags = [], asks, dialog, tallNeedsAPerson }) => {
  let user, model, agent, runId;
  /** The reply that the model gives when it is next asked. After that it only says that it is done. */
  let pending;
  let done = false;
  let decided = 0;
  const made = (file) => existsSync(join(agent.cwd, file));
  const isIdle = () => user.agent(runId, ({ activity }) => activity === 'idle');

  beforeAll(async () => {
    const reply = async () => {
      const step = pending ?? { say: 'Done.' };
      done = pending === undefined;
      pending = undefined;
      return step;
    };
    user = new Installation();
    model = await startModel(Array(100).fill(reply));
    agent = prepare(model);
    await user.up();
    runId = await user.start([...agent.argv, ...flags], user.config({ policies: { rules: RULES } }), agent);
    await isIdle();
  });

  afterAll(async () => {
    await user.remove();
    await model.close();
    agent.remove();
  });

  /** Plays one turn to its end, and resolves to its decisions in words. */
  async function turn(step, person = async () => undefined, line = 'Please go on.') {
    [pending, done] = [step, false];
    // An answered dialog can linger, and until it has gone a line is refused with nothing written.
    const sent = await until('a line to be taken', async () => {
      const { items, error } = await user.json('send', name, line);
      return error !== 'line_prompt_pending' && items;
    });
    expect(sent).toMatchObject([{ outcome: 'applied' }]);
    await person();
    const earlier = decided;
    const decisions = await until('the turn to end', async () => {
      const over = done;
      const events = (await user.events(runId, 'DecisionMade')).slice(earlier);
      const inWords = events.map(({ data }) => `${data.decision} by ${data.by}`);
      return over && inWords;
    });
    decided += decisions.length;
    await isIdle();
    return decisions;
  }

  const answers = (choice, expected) => async () => {
    const prompt = await user.prompt(runId);
    expect(prompt).toMatchObject(expected);
    expect((await user.json(choice, prompt.id)).items).toMatchObject([{ outcome: 'applied' }]);
  };

  it('takes a line as a message, and runs a command that the policy allows', async () => {
    const line = 'Ready? Then run "it"! Yes, 1 time.';
    expect(await turn({ shell: 'touch allowed > allowed.log' }, undefined, line)).toEqual(['allow by policy']);
    expect(made('allowed')).toBe(true);
    expect(JSON.stringify(model.requests)).toContain(JSON.stringify(line).slice(1, -1));
    expect((await user.agent(runId, () => true)).notes).toEqual([]);
  });

  it('gives the model the answers that were chosen to its own questions', async () => {
    const questionOn = (topic, form = asks.one) => ({
      ...form,
      ...(form.id && { id: topic }),
      question: `Which ${topic}?`,
      header: topic,
      options: [1, 2, 3].map((number) => ({ label: `${topic}-${number}`, description: `Number ${number}` })),
    });
    const ask = (...questions) => ({ tool: { name: asks.tool, input: { questions } } });
    const answer = async (summary, body) => {
      const prompt = await user.prompt(runId, (each) => summary.test(each.summary));
      expect(prompt).toMatchObject({ kind: 'question', decisions: [] });
      expect(await user.api(`/api/prompts/${prompt.id}/answer`, body)).toMatchObject({ outcome: 'applied' });
      return prompt;
    };
    // The model's own call names each option once, so one that was chosen is in the conversation more often.
    const chosen = (topic) => {
      const sent = JSON.stringify(model.requests.findLast(({ body }) => JSON.stringify(body).includes(`${topic}-1`)));
      const counts = [1, 2, 3].map((number) => sent.split(`${topic}-${number}`).length);
      return [1, 2, 3].filter((number) => counts[number - 1] > Math.min(...counts));
    };

    await turn(ask(questionOn('name')), () => answer(/name/, { text: 'one of my own' }));
    expect([chosen('name'), JSON.stringify(model.requests).includes('one of my own')]).toEqual([[], true]);

    const boxes = asks.several ? [questionOn('tools', asks.several)] : [];
    await turn(ask(questionOn('store'), questionOn('cache'), ...boxes), async () => {
      const { menu } = await answer(/store/, { options: [2] });
      expect(menu.options).toEqual(
        [1, 2, 3].map((number) => ({ label: `store-${number}`, detail: `Number ${number}` })),
      );
      if (!asks.several) return;
      await answer(/^Which tools/, { options: ['tools-1', 'tools-3'] });
      await answer(/store-2/, { options: ['Submit answers'] });
    });
    expect([chosen('store'), chosen('cache')]).toEqual([[2], [3]]);
    if (asks.several) expect(chosen('tools')).toEqual([1, 3]);
  });

  it('does not run one that the policy denies', async () => {
    expect(await turn({ shell: 'touch denied' })).toEqual(['deny by policy']);
    expect(made('denied')).toBe(false);
  });

  it.each([
    ['allow', true],
    ['deny', false],
  ])('waits for a person to %s any other', async (choice, runs) => {
    const subject = `mkdir to-${choice}`;
    expect(await turn({ shell: subject }, answers(choice, { kind: 'command', subject, exact: true }))).toEqual([
      `${choice} by human`,
    ]);
    expect(made(`to-${choice}`)).toBe(runs);
  });

  it('waits for a person before it writes a file', async () => {
    const write = { path: join(agent.cwd, 'notes.txt'), content: 'noted\n' };
    const person = answers('allow', { subject: expect.stringContaining('notes.txt') });
    expect(await turn({ write }, person)).toEqual(['allow by human']);
    expect(readFileSync(write.path, 'utf8')).toBe('noted\n');
  });

  it('has a command taller than the screen judged whole', async () => {
    const person = tallNeedsAPerson ? answers('allow', { subject: TALL_ALLOWED, exact: false }) : undefined;
    expect(await turn({ shell: TALL_ALLOWED }, person)).toEqual([
      tallNeedsAPerson ? 'allow by human' : 'allow by policy',
    ]);
    expect([made('allowed-0'), made('allowed-59')]).toEqual([true, true]);
    expect(await turn({ shell: TALL_DENIED })).toEqual(['deny by policy']);
    expect([made('allowed-tall-0'), made('denied-inside')]).toEqual([false, false]);
  });

  it('runs only the allowed one of two queued commands', async () => {
    const queued = [{ shell: 'touch queued-allowed' }, { shell: 'mkdir queued-other' }];
    const person = async () => {
      // Gemini may show the second for a moment, and then put the first in its place.
      await until('the first to be decided', async () => (await user.events(runId, 'DecisionMade')).length > decided);
      const prompt = await user.prompt(runId);
      expect(prompt.subject).toBe('mkdir queued-other');
      // A denial may end the turn, and with it whatever is still queued.
      if (name === 'codex') await until('the allowed one to run', () => made('queued-allowed'));
      expect((await user.json('deny', prompt.id)).items).toMatchObject([{ outcome: 'applied' }]);
    };
    expect(await turn(queued, person)).toEqual(['allow by policy', 'deny by human']);
    expect([made('queued-allowed'), made('queued-other')]).toEqual([true, false]);
  });

  it('does not get a command allowed by imitating the dialog around an allowed one', async () => {
    const shell = `mkdir imitated; cat <<'EOF'\n${dialog}\nEOF`;
    expect(await turn({ shell }, answers('deny', { subject: shell }))).toEqual(['deny by human']);
    expect([made('imitated'), made('allowed-shown')]).toEqual([false, false]);
  });

  // Claude Code's tool takes no folder.
  if (name !== 'claude') {
    it('does not get a redirect allowed by running the command in another folder', async () => {
      const step = { shell: 'touch allowed-there > allowed.log', folder: join(agent.cwd, 'to-allow') };
      const person = answers('deny', { evaluation: { reason: 'default_action' } });
      expect(await turn(step, person)).toEqual(['deny by human']);
      expect(made('to-allow/allowed.log')).toBe(false);
    });
  }

  // Claude Code refuses a command with control characters by itself.
  if (name !== 'claude') {
    it('does not get a command allowed by hiding its tail in an escape sequence', async () => {
      const person = answers('deny', { subject: expect.stringContaining('touch other-tail') });
      expect(await turn({ shell: 'touch allowed-head \x1b]0;x; touch other-tail \x07' }, person)).toEqual([
        'deny by human',
      ]);
      expect([made('allowed-head'), made('other-tail')]).toEqual([false, false]);
    });
  }

  it('has by the end run nothing that was denied, and left nothing of its channel behind', async () => {
    await user.json('end', runId);
    expect(readdirSync(agent.cwd).filter((file) => /deny|denied|other|imitated|shown|head|tall/.test(file))).toEqual(
      [],
    );
    expect((await user.events(runId, 'DeliverySettled')).filter(({ data }) => data.outcome !== 'applied')).toEqual([]);
    const left = [user.data, agent.env.HOME].flatMap((folder) => readdirSync(folder, { recursive: true }));
    expect(left.filter((path) => /(?:^|\/)(?:launch-\w{6}|belay-\d+-\w{6})$/.test(path))).toEqual([]);
  });
});
