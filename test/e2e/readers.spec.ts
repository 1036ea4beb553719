import { until, useInstallation } from '../support/belay.js';
import { generatedReaders } from '../support/generated-readers.js';

const seed = Number(process.env.READERS_SEED ?? 20261231);
const count = Number(process.env.READERS_RUNS ?? 6);
const PROGRAMS = [
  ...generatedReaders('bash', { seed, count }),
  ...generatedReaders('node', { seed, count: Math.ceil(count / 2) }),
];
const RULES = [
  { name: 'keep', match: { questions: ['Keep *'] }, action: 'allow' },
  { name: 'drop', match: { questions: ['Drop *'] }, action: 'deny' },
];

const user = useInstallation({ shared: true });
let policy;
beforeAll(async () => {
  await user.up();
  policy = user.config({ policies: { rules: RULES } });
});

const answer = (id, body) => user.api(`/api/prompts/${id}/answer`, body);

it.each(PROGRAMS)('$file reads the answers that the journal has for it, and nothing else', async (program) => {
  const { language, file, source, questions } = program;
  user.write(file, source);
  const log = `${file}.log`;
  const runId = await user.start([language, file, log], policy);
  await until(`${file} to end:\n${source}`, async () => {
    for (const { id, subject, status, notTakenOf } of await user.prompts(runId)) {
      const decision = /item [024]/.test(subject) ? 'allow' : 'deny';
      if (status === 'pending') await answer(id, notTakenOf ? { enter: true } : { decision });
    }
    return user.file(log)?.includes('left:');
  });

  const events = await user.ended(runId);
  const dataOf = (type) => events.filter((event) => event.type === type).map(({ data }) => data);
  const written = dataOf('DecisionMade').filter(({ deliveryId }) =>
    dataOf('DeliverySettled').some((settled) => settled.deliveryId === deliveryId && settled.outcome === 'applied'),
  );
  const journaled = written
    .filter(({ decision }) => decision !== 'ask')
    .map(({ promptId, decision }) => {
      const { subject } = dataOf('PromptDetected').find((prompt) => prompt.promptId === promptId);
      const { reader, hint } = questions.find(({ text }) => text === subject);
      const word = decision === 'allow' ? 'yes' : 'no';
      return [subject, reader.wants === 'line' && hint === '(yes/no)' ? word : word[0]];
    });
  const reads = user.file(log).split('\n');
  expect(questions.map(({ text }, index) => [text, reads[index]])).toEqual(journaled);
  expect(reads.slice(questions.length)).toEqual(['left:', '']);
  expect(dataOf('PromptDetected').filter(({ notTakenOf }) => notTakenOf)).toEqual([]);
});

it('gives no Enter to a program that may have acted on the key, and lets a person give it', async () => {
  const script = `
    let line = '';
    setInterval(() => {}, 200);
    process.stdout.write('Keep going? [y/N] ');
    process.stdin.setRawMode(true).on('data', (key) => {
      fs.writeFileSync('asked', (line += key));
      process.stdout.write(key);
    });`;
  const runId = await user.start(['node', '-e', script], policy);
  const again = await user.prompt(runId);
  expect(again).toMatchObject({ decisions: [], takesText: true, evaluation: { reason: 'answer_not_taken' } });
  expect(user.file('asked')).toBe('y');
  expect((await user.json('answer', again.id, '--enter')).items).toMatchObject([{ outcome: 'applied' }]);
  await until('the Enter', () => user.file('asked') === 'y\r');
  await user.json('end', runId);
});

it('writes nothing behind a reply that a program has read into its line, and says why', async () => {
  const script = String.raw`stty -icanon -echo; printf '\033[c'; sleep 1; read -p 'Drop all? [Y/n] ' a; : >dropped`;
  const runId = await user.script(script, policy);
  expect((await user.prompt(runId)).evaluation.reason).toBe('unread_input');
  expect(await user.events(runId, 'DeliverySettled')).toMatchObject([{ data: { outcome: 'fallback_stale' } }]);
  await user.json('end', runId);
  expect(user.file('dropped')).toBeUndefined();
});

it('counts a wait that shows no question for the prompt timeout', async () => {
  const runId = await user.script(`(printf 'Install? [Y/n] '; read a) | tail -5`, ['--prompt-timeout', '1s']);
  expect((await user.ended(runId)).at(-1).data.reason).toBe('prompt_timeout');
});

it('still takes a line while a program waits with no question', async () => {
  const runId = await user.script('exec cat >lines', ['--name', 'silent']);
  expect(await user.prompt(runId)).toMatchObject({ kind: 'other', takesText: true });
  expect((await user.json('send', 'silent', 'hello')).items).toMatchObject([{ outcome: 'applied' }]);
  await until('the line', () => user.file('lines') === 'hello\n');
  await user.json('end', runId);
});

it.each([
  ['by its label', '[sudo] sam 密码： ', 'credential'],
  ['by not being shown', 'Was nun? ', 'question'],
])('keeps out of the journal a password that is known %s', async (_, label, kind) => {
  const script = `stty -icanon -echo; read -p '${label}' a; stty sane; echo; read -p "Use $a? [y/N] " b`;
  const runId = await user.script(script);
  const first = await user.prompt(runId);
  expect(first.kind).toBe(kind);
  expect(await answer(first.id, { text: 'tr0ub4dor-horse' })).toMatchObject({ outcome: 'applied' });
  expect((await user.prompt(runId, ({ id }) => id !== first.id)).subject).toBe('Use [REDACTED]? [y/N]');
  await user.json('end', runId);
});
