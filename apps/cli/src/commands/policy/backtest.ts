import { runProjections } from '#archive/fold';
import type { Policy } from '#domain/policy/policy';
import { suggestRules, type BacktestCase } from '#domain/policy/suggest-rules';
import { PastPrompts } from '#domain/projections/past-prompts';
import { displayLine } from '#domain/redaction/display';
import { judgeAgain, policyAt, type Rejudged } from '#domain/trials/backtest';
import { BACKTEST_LIMITS, VERDICT_UNSURE } from '#domain/trials/caveats';
import { eventPages, openHistory } from '../../client/history.js';
import { serverPart } from '../../client/server-part.js';
import type { Settings } from '../../client/settings.js';
import { paint, printResult, printNotice } from '../../output/print.js';
import { id } from '../options.js';
import { loadConfig, policyIn } from './local-policy.js';
import { rememberedOrNone } from './remembered.js';
import { partsInWords, verdictInWords } from './verdict-words.js';

export async function backtest(settings: Settings, given: readonly string[]): Promise<void> {
  const runs = given.map(id);
  const { resolvePathsOf } = await serverPart('offlineRunner');
  const config = loadConfig(settings);
  const history = await openHistory(settings);
  const runIds = new Set(await Promise.all(runs.map(async (run) => (await history.status({ run })).runId)));
  const policies = new Map<string, Policy>();
  const cases: BacktestCase[] = [];
  const tighten = (folder: string, policy: Policy) => policyIn(folder, { ...config, policy });
  const stored = await rememberedOrNone(settings);
  let [judged, changes] = [0, 0];

  for (const runId of runIds) {
    const past = new PastPrompts();
    await runProjections({ pages: eventPages(history, runId), decode: (event) => event }, [past]);
    for (const prompt of past.all) {
      const { agentId, cwd, plan, question } = prompt;
      const key = plan ? `${runId} ${agentId}` : cwd;
      const policy = policies.get(key) ?? (await policyAt(prompt, config.policy, tighten));
      policies.set(key, policy);
      const pastCase = { prompt, policy, resolved: resolvePathsOf(question, { cwd, env: process.env }) };
      const rejudged = judgeAgain(pastCase, stored);
      judged++;
      // An approval that a remembered rule has taken over needs no second rule.
      if (rejudged?.reason !== 'remembered' || prompt.personChose !== 'allow') cases.push(pastCase);
      if (rejudged) await report(settings, runId, rejudged);
      if (rejudged?.changed) changes++;
    }
  }

  for (const suggestion of suggestRules(cases)) {
    const { approvals, example, match } = suggestion;
    const rule = `  - { name: NAME, match: ${JSON.stringify(match)}, action: allow }`;
    const words = `A rule could take over ${approvals} approvals, such as that of ${displayLine(example, 100)}\n${rule}`;
    printResult(settings.json, { type: 'suggestion', ...suggestion }, words);
  }
  printNotice(`Verdicts that would change: ${changes} of ${judged}. ${BACKTEST_LIMITS}`);
}

async function report({ json }: Settings, runId: string, after: Rejudged): Promise<void> {
  const { promptId, asked, agentId, subject, redacted, before, personChose } = after;
  const was = asked || before.action === 'allow' ? verdictInWords(before) : 'left to the agent';
  const lines = [
    `${paint('bold', displayLine(subject, 100))}  ${paint('dim', `${agentId}, ${asked ? 'prompt' : 'call'} ${promptId}`)}`,
    `  was ${personChose ? `${was.replace(/\.$/, '')}, and a person chose ${personChose}` : was}`,
    `  now ${verdictInWords(after)}`,
    ...(after.parts.length > 1 ? (await partsInWords(after)).map((line) => `  ${line}`) : []),
    ...(redacted ? [`  ${VERDICT_UNSURE}`] : []),
  ];
  printResult(json, { type: 'verdict', runId, ...after }, lines.join('\n'));
}
