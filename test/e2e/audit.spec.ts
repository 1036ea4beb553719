import { join } from 'node:path';
import { useInstallation } from '../support/belay.js';
import { runSql } from '../support/sqlite.js';

const user = useInstallation({ shared: true });
const audit = (...args) => user.belay(['audit', ...args]);
const json = (...args) => audit(...args, '--json');

describe("over Belay's journal,", () => {
  let allowed, denied;

  beforeAll(async () => {
    await user.up();
    const config = user.config({
      policies: { rules: [{ name: 'no', match: { questions: ['Wipe*'] }, action: 'deny' }] },
    });
    allowed = await user.script('read -p "Deploy? [y/N] "', ['--name', 'deployer', ...config]);
    const { id } = await user.prompt(allowed);
    denied = await user.script('read -p "Wipe the disk? [y/N] "', ['--name', 'wiper', ...config]);
    await user.ended(denied);
    await user.json('allow', id);
    await user.ended(allowed);
  });

  it('shows who decided what, in the order of time across runs', async () => {
    expect((await json('--kind', 'decision')).items).toMatchObject([
      { run_id: denied, agent_id: 'wiper', decision: 'deny', decision_by: 'policy', rule: 'no', outcome: 'applied' },
      { run_id: allowed, agent_id: 'deployer', decision: 'allow', decision_by: 'human', outcome: 'applied' },
    ]);
    expect((await json('--limit', '1')).items).toMatchObject([{ run_id: allowed, kind: 'run_finished' }]);
    const { stdout } = await audit('show', '--run', 'last', '--kind', 'decision');
    expect(stdout).toMatch(/^TIME.*\n.* wiper +decision +deny +policy +no +applied .*Wipe the disk.*\n$/);
  });

  it('writes a file that passes as one of Relayer, with the same counts', async () => {
    user.write('own.jsonl', (await json('--limit', '0')).stdout);
    expect((await json('verify', 'own.jsonl')).items).toMatchObject([{ passed: true, total_runs: 2, issues: [] }]);
    const [stats] = (await json('stats')).items;
    expect(stats).toMatchObject({ runs_count: 2, kind_counts: { decision: 2, delivery: 2, run_finished: 2 } });
    expect((await json('summary', 'own.jsonl')).items).toEqual([{ ...stats, path: 'own.jsonl' }]);
  });

  it('names a changed event, and still shows the other run', async () => {
    expect(await json('verify')).toMatchObject({ code: 0, items: [{ passed: true, total_runs: 2 }] });
    const [{ seq }] = await user.events(denied, 'DecisionMade');
    runSql(
      join(user.data, 'journal.sqlite'),
      `UPDATE events SET body = replace(body, '"deny"', '"allow"') WHERE seq = ${seq} AND body LIKE '%${denied}%'`,
    );
    expect(await json('verify')).toMatchObject({
      code: 1,
      items: [{ passed: false, issues: [{ run_id: denied, line: seq }] }],
    });
    expect(await json('--kind', 'decision')).toMatchObject({
      code: 1,
      items: [{ run_id: allowed }],
      stderr: expect.stringContaining(`run ${denied}, event ${seq}`),
    });
  });
});

describe("over Relayer's files,", () => {
  const entry = (sequence, fields = {}) => ({
    schema_version: 1,
    sequence,
    timestamp: `2026-03-01T10:00:00.${String(sequence).padStart(9, '0')}Z`,
    entry_id: `entry${sequence}`,
    run_id: 'night',
    kind: 'event_detected',
    agent_id: sequence % 2 === 0 ? 'even' : 'odd',
    sensitive: false,
    ...fields,
  });
  const text = (...entries) => entries.map((each) => `${JSON.stringify(each)}\n`).join('');
  const range = (from, to) => Array.from({ length: to - from + 1 }, (_, at) => entry(from + at));

  it('shows the last 50 entries that match', async () => {
    user.write('long.jsonl', text(...range(1, 2_000), entry(1, { run_id: 'morning' })));
    expect((await json('long.jsonl', '--run', 'ni')).items).toEqual(range(1_951, 2_000));
    expect((await json('--path', 'long.jsonl', '--agent', 'even', '--limit', '0')).items).toHaveLength(1_000);
  });

  it('follows a run through rotated files, and notices one that is missing', async () => {
    for (let age = 0; age <= 10; age++) user.write(`a.jsonl${age > 0 ? `.${age}` : ''}`, text(entry(20 - age)));
    user.write('a.jsonl.bak', 'not a generation');
    expect((await json('a.jsonl')).items).toEqual(range(10, 20));
    expect((await json('a.jsonl', '--no-rotated')).items).toEqual([entry(20)]);
    expect((await json('verify', 'a.jsonl')).items).toMatchObject([
      { passed: true, total_lines: 11, notes: [expect.stringContaining('begins at entry 10')] },
    ]);
    user.write('a.jsonl.2');
    expect((await json('verify', 'a.jsonl')).items[0].issues).toMatchObject([
      { file: 'a.jsonl.1', line: 1, entry_id: 'entry19' },
    ]);
  });

  it('reads up to a torn last line, which only verify fails', async () => {
    user.write('torn.jsonl', text(...range(1, 3)).slice(0, -20));
    expect(await json('torn.jsonl')).toMatchObject({
      code: 0,
      items: range(1, 2),
      stderr: expect.stringContaining('torn.jsonl:3'),
    });
    expect(await json('verify', 'torn.jsonl')).toMatchObject({
      code: 1,
      items: [{ total_lines: 3, valid_lines: 2, issues: [{ line: 3, message: expect.stringContaining('cut short') }] }],
    });
  });

  it('reads a file saved on Windows, and fails after skipping lines in the middle', async () => {
    const [first, second] = range(1, 2).map((each) => JSON.stringify(each));
    user.write('odd.jsonl', ['\ufeff' + first, '', 'oops', 'x'.repeat(3_000_000), second].join('\r\n'));
    const { code, items, stderr } = await json('odd.jsonl');
    expect([code, items]).toEqual([1, range(1, 2)]);
    expect(stderr).toMatch(/odd.jsonl:3: It is not valid JSON.*\n.*odd.jsonl:4: It is longer/);
  });

  it('takes a carriage return alone for the end of a line', async () => {
    user.write('mac.jsonl', text(...range(1, 3)).replaceAll('\n', '\r'));
    expect(await json('mac.jsonl')).toMatchObject({ code: 0, items: range(1, 3), stderr: '' });
  });

  it("keeps an agent's text from steering a terminal, in every format", async () => {
    const sly = entry(1, { agent_id: 'a\x1b[2J', summary: 'ls\r\n\x9b31m\u202e' });
    user.write('sly.jsonl', text(sly));
    for (const args of [['show'], ['show', '--csv'], ['show', '--json'], ['stats']]) {
      const { stdout } = await audit(...args, 'sly.jsonl');
      expect(stdout).toContain('[2J');
      expect(stdout).not.toMatch(/[\x1b\r\x9b\u202e]/);
    }
    expect((await json('sly.jsonl')).items).toEqual([sly]);
  });

  it('writes CSV whose cells are neither formulas nor numbers', async () => {
    const cells = {
      '=1+1': `"'=1+1"`,
      ' @SUM(A1)': `"' @SUM(A1)"`,
      'a;-2': `"a;'-2"`,
      '12e45678': `"'12e45678"`,
      'say "a,b"': '"say ""a,b"""',
    };
    user.write('cells.jsonl', text(...Object.keys(cells).map((summary, at) => entry(at + 1, { summary }))));
    const [heading, ...rows] = (await audit('--csv', 'cells.jsonl')).stdout.trimEnd().split('\n');
    expect(heading).toMatch(/^schema_version,sequence,timestamp,.*,summary,/);
    expect(rows).toEqual(Object.values(cells).map((cell) => expect.stringContaining(`,${cell},`)));
  });

  it.each([
    [['nowhere.jsonl'], 1, 'file_unreadable'],
    [['verify', 'notes.txt'], 1, 'not_an_audit_file'],
    [['notes.txt', '--kind', 'decisions'], 2, 'usage'],
    [['notes.txt', '--csv'], 2, 'usage'],
  ])('refuses %j', async (args, code, error) => {
    user.write('notes.txt', 'milk\neggs\n');
    expect(await json(...args)).toMatchObject({ code, error });
  });
});
