// Times `belay verify` on a run of a million events, beside bare reading, hashing and parsing. Build first, then:
//   node bench/verify.js [EVENTS]
import { spawnSync } from 'node:child_process';
import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { readConfig } from '#contracts/config/read-config';
import { decide, decideStart } from '#domain/run/decide';
import { readVerified } from '#journal';
import { seal } from '#journal/seal';
import { SqliteJournal } from '#journal/sqlite-journal';
import { RunLog } from '../dist/apps/supervisor/src/run-log.js';

const BELAY = fileURLToPath(new URL('../dist/apps/cli/src/main.js', import.meta.url));
const RUN = 'benchrun';
/** Far less than the events take, so a reader that kept them would die. */
const HEAP_MIB = 64;
const wanted = Number(process.argv[2] ?? 1_000_000);
const root = mkdtempSync(join(tmpdir(), 'belay-bench-'));
const data = join(root, 'data');
mkdirSync(data);
const journal = SqliteJournal.open(join(data, 'journal.sqlite'));

/** One agent whose commands the policy allows ten times a second, through the real `decide`. */
async function writeRun() {
  const { privateKey } = generateKeyPairSync('ed25519');
  const log = new RunLog(RUN, {
    journal,
    clock: { now: Date.now, after: () => () => {} },
    entropy: { uuid: randomUUID },
    seal: (body, previousHash) => seal(body, previousHash, privateKey),
    tellAppended() {},
  });
  const { policy } = readConfig(
    'policies: { rules: [{ name: tests, match: { commands: ["npm test *"] }, action: allow }] }',
    '/bench.yaml',
  );
  const agent = { agentId: 'claude', name: 'claude', adapter: 'claude', command: 'claude', cwd: '/work' };
  const actor = { name: 'owner', role: 'operator', connection: 'bench' };
  const started = { actor, runnerId: 'main', agents: [agent], policy, tightened: [], promptTimeoutMs: null };
  let now = Date.now();
  let state = decideStart(RUN, started, { id: 'hosting', ledger: { id: 'ledger', boot: 'boot' } }, now);
  let events = [...state.events];
  const take = (command) => events.push(...(state = decide(state, command, { now })).events);
  const report = (fact) =>
    take({
      type: 'TakeFacts',
      hosting: 'hosting',
      first: state.run.lastFact + 1,
      facts: [{ agentId: 'claude', process: 1, ...fact }],
    });

  report({ type: 'Started', pid: 1, warnings: [], recording: null });
  for (let number = 0; state.run.seq < wanted; number++, now += 100) {
    const shown = { summary: 'Bash command', subject: `npm test -- suite-${number}`, toolCall: null };
    const question = {
      ...shown,
      kind: 'command',
      exact: true,
      risk: 'unknown',
      choices: ['allow', 'deny'],
      takesText: false,
      screenDisagrees: false,
    };
    const seen = {
      signature: randomUUID().slice(0, 24),
      seenAt: now,
      recordedAtMs: number * 100,
      guardMs: 0,
      notTakenOf: null,
    };
    report({
      type: 'PromptOpened',
      promptId: `${RUN}-${number}`,
      question,
      shown,
      surroundings: { cwd: '/work', paths: {} },
      ...seen,
    });
    take({
      type: 'NoteFinding',
      agentId: 'claude',
      deliveryId: state.run.sessions[0].delivery.id,
      finding: { verdict: 'written' },
    });
    if (events.length >= 40) await log.append(events.splice(0), now);
  }
  report({ type: 'Exited', exitCode: 0, signal: null });
  await log.append(events, now, true);
  return state.run.seq;
}

function belay(...args) {
  const options = { env: { PATH: process.env.PATH, HOME: data }, stdio: ['ignore', 'pipe', 'inherit'] };
  const { status, stdout } = spawnSync(
    process.execPath,
    [`--max-old-space-size=${HEAP_MIB}`, BELAY, ...args, '--data', data],
    options,
  );
  if (status !== 0) throw new Error(`belay ${args[0]} failed: ${stdout}`);
}

try {
  const events = await writeRun();
  const file = join(root, 'run.jsonl');
  belay('export', RUN, '--out', file);
  const cases = {
    'baseline: read, hash and parse': async () => {
      for await (const page of readVerified(journal, RUN)) for (const { body } of page) JSON.parse(body);
    },
    'belay verify RUN': () => belay('verify', RUN),
    'belay verify FILE': () => belay('verify', file),
    'belay replay RUN --at LAST': () => belay('replay', RUN, '--at', `${events}`),
  };
  const rows = {};
  for (const [name, work] of Object.entries(cases)) {
    const start = performance.now();
    await work();
    rows[name] = { 'events a second': Math.round(events / (performance.now() - start)) * 1000 };
  }
  console.log(`${events} events, each command in a heap of ${HEAP_MIB} MiB`);
  console.table(rows);
} finally {
  await journal.close();
  rmSync(root, { recursive: true });
}
