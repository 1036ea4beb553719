/**
 * Takes one guard out of the built code as it is loaded, to show that the simulation notices.
 * Each entry is a file, the guard's text, and what stands there instead.
 */
export const GUARDS = {
  'journal-first': [
    'supervisor/src/commands/run-command-handler.js',
    /const result = (events\.length > 0 \? await[^]*?)this\.listener\.committed\(decision, queued\.command, before\);/,
    'for (const { queued, decision, before } of decided) this.listener.committed(decision, queued.command, before); const result = $1',
  ],
  dedupe: ['runner/src/delivery/write-gate.js', /this\.knownFinding\(order\) \?\? /, ''],
  'launch-dedupe': ['runner/src/sessions/agent-session.js', /number <= this\.latestNumber \|\| /, ''],
  'hook-dedupe': ['runner/src/hooks/hook-executor.js', /number <= this\.lastNumber/, 'false'],
  'gate-hooks': ['domain/src/run/advance.js', /awaitsHooks\(supervised\.run, prompt\)/, 'false'],
  'gate-veto': ['runner/src/hooks/gate-hooks.js', /result\.outcome !== 'succeeded'/, "result.outcome === 'failed'"],
  epoch: ['domain/src/run/deliveries/write-preconditions.js', /\w+\.epoch < now\.epoch/g, 'false'],
  slot: ['domain/src/run/deliveries/write-slot.js', /if \(!delivery\)/, 'if (true)'],
  'call-journal-first': [
    'runner/src/sessions/call-gate.js',
    /(this\.context\.report\(truncatedToFit\(fact\)\);)/,
    '$1 this.release(actionId);',
  ],
  'call-verdict': ['domain/src/run/actions/actions.js', /gate === 'allowed' \|\| gate === 'unasked'/, 'gate'],
  'connection-journal-first': [
    'runner/src/sessions/connection-gate.js',
    /this\.answers\.get\(key\)/,
    '(this.open.has(key) ? { allowed: true } : $&)',
  ],
  'lost-events': ['supervisor/src/ownership/lost-events.js', /return isCut \?/, 'return false ?'],
  'denied-keys': ['domain/src/run/hand/hand.js', / && showsDeniedDialog\(session\)/, ' && false'],
  approvals: ['domain/src/run/prompts/approvals.js', /given\.length >= needed/, 'given.length >= 1'],
  'approval-keys': ['domain/src/run/hand/hand.js', / \|\| hasQuorumRules\(policy\)/, ''],
  'menu-sight': ['runner/src/keyboard/operate-menu.js', / && isShown\(menu\)/, ''],
  'usage-dedupe': ['runner/src/sessions/usage-meter.js', /replies\.set\(id,/, 'replies.set(Symbol(),'],
  'spend-limit': ['domain/src/run/plans/schedule.js', /limitReachedBy\(run, session\)/, 'undefined'],
  'noted-delivery': ['runner/src/delivery/write-gate.js', /session\.notes\.get\('deliverySeq'\)/, 'undefined'],
  'noted-answer': ['runner/src/sessions/prompt-reporter.js', /answered \|\| ahead !== undefined/, 'false'],
  'noted-hold': ['runner/src/sessions/call-gate.js', /call\.hold && this\.holdAgain/, 'false && this.holdAgain'],
  'plan-approval': ['domain/src/run/submissions/submissions.js', /!approval && /, 'false && '],
  'plan-sender': ['supervisor/src/submissions/submissions.js', /!isOwn/, 'false'],
  'plan-share': ['domain/src/run/usage/charges.js', /launches: share\.launches/, 'launches: 0'],
  'plan-result': ['domain/src/run/submissions/submissions.js', / && !plan\.isDelivered/, ''],
  'submitter-ended': ['domain/src/run/submissions/submitted-run.js', /above\?\.endReason !== null \|\| /, ''],
  fence: [
    'runner/src/delivery/write-gate.js',
    /this\.settleOnce\(inquiry, \(\) ?=> ?(Promise\.resolve\(notWritten\('fenced'\)\))\)/,
    '$1',
  ],
};

let removed;

export function initialize(name) {
  removed = name;
}

export async function load(url, context, next) {
  const loaded = await next(url, context);
  const [file, guard, instead] = GUARDS[removed];
  if (!url.endsWith(file)) return loaded;
  const source = String(loaded.source);
  if (source.search(guard) < 0) throw new Error(`The ${removed} guard is no longer where guards.js expects it.`);
  return { ...loaded, source: source.replace(guard, instead) };
}
