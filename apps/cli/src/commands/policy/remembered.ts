import { userInfo } from 'node:os';
import { OWNER } from '#domain/actor';
import type { RememberedRule } from '#domain/policy/remembered-rule';
import { matchInWords, scopeInWords } from '#domain/projections/views/describe-remembered';
import { Refusal } from '#domain/refusals';
import { describeError } from '#platform/errors';
import { journalOf } from '../../client/journal.js';
import { serverPart } from '../../client/server-part.js';
import { askOwningServer, findServers, listFromAll } from '../../client/servers.js';
import type { Settings } from '../../client/settings.js';
import { ago, paint, printJson, printLine, printNotice, printResult } from '../../output/print.js';

export async function listRemembered(settings: Settings): Promise<void> {
  const rules = await allRemembered(settings);
  if (settings.json) rules.forEach(printJson);
  else if (rules.length === 0) printNotice('Nothing is remembered. `belay allow ID --remember project` adds a rule.');
  else printLine(rules.map(ruleLines).join('\n'));
}

export async function forgetRule(settings: Settings, id: string): Promise<void> {
  const rule =
    findServers(settings).length > 0
      ? await askOwningServer(settings, (gateway) => gateway.post('/api/policy/remembered/{id}/forget', { id }))
      : await forgetOffline(settings, id);
  printResult(settings.json, rule, `Forgotten for ${scopeInWords(rule)}: ${matchInWords(rule.match)}`);
}

/** For a trial of the policy. As in a run, a rule that cannot be read allows nothing. */
export function rememberedOrNone(settings: Settings): Promise<readonly RememberedRule[]> {
  return allRemembered(settings).catch((error: unknown) => {
    printNotice(`Remembered rules are left out, since they cannot be read. ${describeError(error)}`);
    return [];
  });
}

async function allRemembered(settings: Settings): Promise<readonly RememberedRule[]> {
  return findServers(settings).length > 0 ? fromServers(settings) : (await (await storeOf(settings)).read()).rules;
}

/** The servers of one data folder each list all the projects' rules. */
async function fromServers(settings: Settings): Promise<RememberedRule[]> {
  const listed = await listFromAll(settings, '/api/policy/remembered');
  return [...new Map(listed.map(({ item }) => [item.id, item])).values()];
}

async function forgetOffline(settings: Settings, id: string): Promise<RememberedRule> {
  const { uid, username: name } = userInfo();
  const actor = { name: OWNER, role: 'operator', connection: 'offline', unixUser: { uid, name } } as const;
  const rule = await (await storeOf(settings)).forget(id, actor, Date.now());
  if (!rule) throw new Refusal('rule_unknown');
  return rule;
}

async function storeOf(settings: Settings) {
  if ((await journalOf(settings)).includes('://'))
    throw new Refusal('server_unavailable', 'The rules of a cluster are in NATS. Name its gateway with --url.');
  return (await serverPart('offlineProjectRules')).offlineProjectRules(settings.data);
}

function ruleLines(rule: RememberedRule): string {
  const about = `for ${scopeInWords(rule)}, by ${rule.by}, ${ago(rule.at)}`;
  return `${paint('bold', rule.id)}  ${matchInWords(rule.match)}\n  ${paint('dim', about)}`;
}
