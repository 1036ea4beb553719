import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { readConfig } from '#config/read-config';
import { decide, decideStart } from '#domain/run/decide';
import { seal } from '#journal/seal';
import { RunStream } from '../dist/apps/supervisor/src/commands/run-stream.js';

const { privateKey } = generateKeyPairSync('ed25519');

/** One agent whose commands the policy allows ten times a second, through the real `decide`. */
export async function writeRun(journal, runId, wanted, { ends = true } = {}) {
  const log = new RunStream(runId, {
    journal,
    clock: { now: Date.now, after: () => () => {} },
    entropy: { uuid: randomUUID },
    seal: (body, previousHash) => seal(body, previousHash, privateKey),
    notifyAppended() {},
  });
  const { policy } = readConfig(
    'policies: { rules: [{ name: tests, match: { commands: ["npm test *"] }, action: allow }] }',
    '/bench.yaml',
  );
  const agent = { agentId: 'claude', name: 'claude', adapter: 'claude', command: 'claude', cwd: '/srv/project' };
  const actor = { name: 'owner', role: 'operator', connection: 'bench' };
  const started = { actor, runnerId: 'main', agents: [agent], policy, tightened: [], promptTimeoutMs: null };
  let now = Date.now() - wanted * 25;
  let state = decideStart(runId, started, { id: 'hosting', ledger: { id: 'ledger', boot: 'boot' } }, now);
  let events = [...state.events];
  const take = (command) => events.push(...(state = decide(state, command, { now })).events);
  const report = (fact) =>
    take({
      type: 'RecordFacts',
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
      promptId: `${runId}-${number}`,
      question,
      shown,
      surroundings: { cwd: '/srv/project', paths: {} },
      ...seen,
    });
    take({
      type: 'RecordFinding',
      agentId: 'claude',
      deliveryId: state.run.sessions[0].delivery.id,
      finding: { verdict: 'written' },
    });
    if (events.length >= 40) await log.append(events.splice(0), now);
  }
  if (ends) report({ type: 'Exited', exitCode: 0, signal: null });
  if (events.length > 0) await log.append(events, now, ends);
  return state.run.seq;
}
