import { readConfig } from '#config/read-config';
import { decide, decideStart } from '#domain/run/decide';
import { pendingEffectsOf } from '../src/run/pending-effects.js';
import { evolve } from '../src/run/evolve/evolve.js';
import { notices } from '../src/projections/notices.js';
import { runSnapshot } from '../src/projections/views/views.js';
import { releasedAmong } from '../src/run/actions/actions.js';

export const ANN = { name: 'ann', role: 'operator', connection: 'ann-1' };
export const BO = { name: 'bo', role: 'operator', connection: 'bo-1' };
export const VIEWER = { name: 'cy', role: 'viewer', connection: 'cy-1' };
export const HOSTING = { id: 'hosting-1', ledger: { id: 'ledger-1', boot: 'boot-1' } };
export const WRITTEN = { verdict: 'written' };
export const notWritten = (reason) => ({ verdict: 'not_written', reason });

const RULES = [
  { name: 'safe', match: { questions: ['safe*'] }, action: 'allow' },
  { name: 'bad', match: { questions: ['bad*'] }, action: 'deny' },
  { name: 'careful', match: { questions: ['careful*'] }, action: 'ask' },
];

export function policyOf(policies = {}) {
  return readConfig(JSON.stringify({ policies: { rules: RULES, ...policies } }), '/policy.yaml').policy;
}

export const identity = (agentId) => ({
  agentId,
  name: agentId,
  adapter: 'generic',
  command: agentId,
  cwd: '/project',
});

/**
 * A run of agents `a` and `b`, both running, whose policy allows questions that begin with "safe" and denies those
 * that begin with "bad". Each step goes through the real `decide`, and returns its refusal or the types of its events.
 */
export class Scenario {
  now = 1_000_000;
  journalFailed = false;
  draining = false;
  events = [];
  notices = [];
  #facts = 0;
  #prompts = 0;

  constructor({
    policies = {},
    promptTimeoutMs = null,
    started = true,
    agents = ['a', 'b'],
    adapters = {},
    ...more
  } = {}) {
    const data = {
      actor: ANN,
      runnerId: 'main',
      agents: agents.map((agentId) => ({ ...identity(agentId), adapter: adapters[agentId] ?? 'generic' })),
      policy: policyOf(policies),
      tightened: [],
      promptTimeoutMs,
      ...more,
    };
    this.state = decideStart('run00001', data, HOSTING, this.now);
    this.startEvents = this.state.events;
    if (started) this.facts(...agents.map((agentId) => this.started(agentId)));
  }

  when(command) {
    const { now, journalFailed, draining } = this;
    const decision = decide(this.state, command, { now, journalFailed, draining });
    let { run } = this.state;
    for (const event of decision.events) {
      const before = run;
      run = evolve(run, event, now);
      this.notices.push(...[notices.handle(event, before, run) ?? []].flat());
    }
    this.state = decision;
    this.events.push(...decision.events);
    return decision.refused ?? decision.events.map(({ type }) => type);
  }

  /** A person's command about agent `a`. */
  ask(type, fields = {}) {
    return this.when({ type, actor: ANN, agentId: 'a', ...fields });
  }

  wait(ms) {
    this.now += ms;
    return this.when({ type: 'Tick' });
  }

  facts(...facts) {
    const first = this.#facts + 1;
    this.#facts += facts.length;
    this.lastBatch = { type: 'RecordFacts', hosting: HOSTING.id, first, facts };
    return this.when(this.lastBatch);
  }

  fact(type, fields = {}) {
    const { agentId = 'a' } = fields;
    return { type, agentId, process: this.session(agentId).process, ...fields };
  }

  started(agentId = 'a') {
    return this.fact('Started', { agentId, pid: 100, warnings: [], recording: null });
  }

  opened(subject, { question = {}, ...fields } = {}) {
    this.promptId = `run00001-${++this.#prompts}`;
    const asked = {
      kind: 'confirm',
      summary: subject,
      subject,
      exact: true,
      risk: 'unknown',
      choices: ['allow', 'deny'],
      takesText: true,
    };
    return this.fact('PromptOpened', {
      promptId: this.promptId,
      question: { ...asked, toolCall: null, screenDisagrees: false, ...question },
      surroundings: { cwd: '/project', paths: {} },
      shown: { summary: subject, subject, toolCall: null },
      signature: `signature of ${subject}`,
      seenAt: this.now,
      recordedAtMs: null,
      guardMs: 0,
      notTakenOf: null,
      ...fields,
    });
  }

  open(subject, fields = {}) {
    return this.facts(this.opened(subject, fields));
  }

  /** Reports a tool call of agent `a`, whose id is then also the latest prompt's. */
  call(subject, { question = {}, ...fields } = {}) {
    const { promptId: actionId, ...asked } = this.opened(subject, { question: { takesText: false, ...question } });
    return this.facts({
      ...asked,
      type: 'CallReported',
      actionId,
      tool: 'Tool',
      subagent: false,
      waits: true,
      ...fields,
    });
  }

  /** The calls of the latest facts that the runner is told to release. */
  get released() {
    return releasedAmong(this.state.run, this.lastBatch.facts);
  }

  close() {
    return this.facts(this.fact('PromptClosed', { promptId: this.promptId }));
  }

  typeOver() {
    return this.facts(this.fact('PromptTypedOver', { promptId: this.promptId, actor: ANN }));
  }

  exit(agentId = 'a') {
    return this.facts(this.fact('Exited', { agentId, exitCode: 0, signal: null }));
  }

  answer(answer = { choice: 'allow' }, actor = ANN) {
    return this.when({ type: 'Answer', actor, promptId: this.promptId, answer });
  }

  line(text = 'hello', fields = {}) {
    return this.ask('SendLine', { text, ...fields });
  }

  type(fields = {}) {
    return this.ask('Type', { keys: 'typing', chat: false, ...fields });
  }

  keysReturn(keys = 'typing') {
    return this.when({ type: 'RecordKeysReturned', agentId: 'a', keys, dropped: false });
  }

  /** The runner's word on the latest delivery, or with null its silence. */
  finding(finding = WRITTEN) {
    const { agentId, deliveryId } = this.events.findLast(({ data }) => data.deliveryId).data;
    return this.when({ type: 'RecordFinding', agentId, deliveryId, finding });
  }

  resolve() {
    return this.when({
      type: 'Resolve',
      actor: BO,
      deliveryId: this.last('DeliverySettled').deliveryId,
      as: 'written',
    });
  }

  last(type) {
    return this.events.findLast((event) => event.type === type)?.data;
  }

  session(agentId = 'a') {
    return this.state.run.sessions.find(({ agent }) => agent.agentId === agentId);
  }

  get effects() {
    return pendingEffectsOf(this.state.run).map(({ type, agentId }) => `${type} ${agentId}`);
  }

  get snapshot() {
    return runSnapshot(this.state.run, this.journalFailed);
  }

  get agent() {
    return this.snapshot.agents[0];
  }

  get pending() {
    return this.snapshot.pending[0];
  }
}
