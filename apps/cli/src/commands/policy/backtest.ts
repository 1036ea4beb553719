import { runProjections } from '#archive/fold';
import type { Config } from '#config/config';
import { configFoldersOf } from '#domain/grants';
import { judge } from '#domain/policy/judge';
import { judgeCall } from '#domain/policy/judge-call';
import type { Policy } from '#domain/policy/policy';
import { suggestRules, type BacktestCase } from '#domain/policy/suggest-rules';
import { policyOfTask } from '#domain/policy/task-policy';
import { type PastPrompt, PastPrompts } from '#domain/projections/past-prompts';
import { displayLine } from '#domain/redaction/display';
import { MARK } from '#domain/redaction/spans';
import { eventPages, openHistory } from '../../client/history.js';
import { serverPart } from '../../client/server-part.js';
import type { Settings } from '../../client/settings.js';
import { paint, printResult, printNotice } from '../../output/print.js';
import { id } from '../options.js';
import { loadConfig, policyIn } from './local-policy.js';
import { partsInWords, shownJudgement, verdictInWords } from './verdict-words.js';

const UNSURE = 'The journal holds only a redacted or cut copy of this request, so the live verdict may differ.';

export async function backtest(settings: Settings, given: readonly string[]): Promise<void> {
  const runs = given.map(id);
  const { resolvePathsOf } = await serverPart('offlineRunner');
  const config = loadConfig(settings);
  const history = await openHistory(settings);
  const runIds = new Set(await Promise.all(runs.map(async (run) => (await history.status({ run })).runId)));
  const policies = new Map<string, Policy>();
  const cases: BacktestCase[] = [];
  let changes = 0;

  for (const runId of runIds) {
    const past = new PastPrompts();
    await runProjections({ pages: eventPages(history, runId), decode: (event) => event }, [past]);
    for (const prompt of past.all) {
      const { agentId, cwd, plan, question } = prompt;
      const key = plan ? `${runId} ${agentId}` : cwd;
      const policy = policies.get(key) ?? policyFor(prompt, config);
      policies.set(key, policy);
      const pastCase = { prompt, policy, resolved: resolvePathsOf(question, { cwd, env: process.env }) };
      cases.push(pastCase);
      if (await report(settings, runId, pastCase)) changes++;
    }
  }

  for (const suggestion of suggestRules(cases)) {
    const { approvals, example, match } = suggestion;
    const rule = `  - { name: NAME, match: ${JSON.stringify(match)}, action: allow }`;
    const words = `A rule could take over ${approvals} approvals, such as that of ${displayLine(example, 100)}\n${rule}`;
    printResult(settings.json, { type: 'suggestion', ...suggestion }, words);
  }
  printNotice(
    `Verdicts that would change: ${changes} of ${cases.length}. Limits are not applied, and paths are resolved as they are now.`,
  );
}

/** A task is judged within its grants, as it was then. */
function policyFor({ agentId, cwd, plan }: PastPrompt, config: Config): Policy {
  const folders = plan ? configFoldersOf(plan, cwd) : [cwd];
  const tightened = folders.reduce((policy, folder) => policyIn(folder, { ...config, policy }), config.policy);
  return policyOfTask(tightened, plan, agentId);
}

/** Prints a verdict that changes or that redaction makes unsure, and says whether it changes. */
async function report(
  { json }: Settings,
  runId: string,
  { prompt, policy, resolved }: BacktestCase & { prompt: PastPrompt },
): Promise<boolean> {
  const { promptId, asked, agentId, question, shown: subject, redacted, verdict: before, personChose } = prompt;
  const asker = { ...resolved, agentId, sandboxed: prompt.sandboxed };
  const judgement = judge(policy, question, asker);
  const changed = asked ? judgement.action !== before.action : judgeCall(policy, question, asker).holds;
  if (!changed && !redacted) return false;

  const after = shownJudgement(judgement, (text) => (redacted ? text.replaceAll('REDACTED', MARK) : text));
  const lines = [
    `${paint('bold', displayLine(subject, 100))}  ${paint('dim', `${agentId}, ${asked ? 'prompt' : 'call'} ${promptId}`)}`,
    `  was ${asked || before.action === 'allow' ? verdictInWords(before) : 'left to the agent'}${personChose ? `, and a person chose ${personChose}` : ''}`,
    `  now ${verdictInWords(after)}`,
    ...(after.parts.length > 1 ? (await partsInWords(after)).map((line) => `  ${line}`) : []),
    ...(redacted ? [`  ${UNSURE}`] : []),
  ];
  const item = {
    type: 'verdict',
    runId,
    promptId,
    asked,
    agentId,
    subject,
    changed,
    redacted,
    before,
    personChose,
    ...after,
  };
  printResult(json, item, lines.join('\n'));
  return changed;
}
