import { type HeardReport, type InstallationReport, REPORT_LIFE_MS } from '#contracts/messages/health';
import { SERVICE_NAMES, type ServiceName } from '#contracts/service-names';
import { type CheckResult, checkJournal } from './check-result.js';

const DAY_MS = 86_400_000;
const RENEW_WITHIN_DAYS = 30;

const answers = ({ silentMs }: HeardReport) => silentMs < REPORT_LIFE_MS;

/** The results of checking what a gateway reports, by the name of each check. */
export function checkInstallation(report: InstallationReport, now: number): Record<string, CheckResult[]> {
  const { services, version, journal, nodes, certificates } = report;
  return {
    ...(services
      ? Object.fromEntries(SERVICE_NAMES.map((name) => [name, checkService(name, services, version)]))
      : { services: [['ok', `All four services run in one process, version ${version}.`]] }),
    runs: checkRuns(report),
    journal: 'problem' in journal ? [['failed', journal.problem]] : checkJournal(journal),
    nats: nodes.map(({ address, version: its, problem }): CheckResult => {
      if (problem === undefined) return ['ok', `${address} answers, version ${its ?? 'unknown'}.`];
      return ['failed', `${address} cannot be used (${problem}).`];
    }),
    certificate: certificates.map(({ of, expiresAt }): CheckResult => {
      const [daysLeft, day] = [(Date.parse(expiresAt) - now) / DAY_MS, expiresAt.slice(0, 10)];
      if (daysLeft <= 0) return ['failed', `The certificate of ${of} expired on ${day}. Renew it.`];
      if (daysLeft < RENEW_WITHIN_DAYS) return ['warning', `The certificate of ${of} expires on ${day}. Renew it.`];
      return ['ok', `The certificate of ${of} is good until ${day}.`];
    }),
  };
}

function checkService(name: ServiceName, services: readonly HeardReport[], gatewayVersion: string): CheckResult[] {
  const all = services.filter(({ service }) => service === name);
  const present = all.filter(answers);
  // Only a runner keeps its id over a restart. Other services are compared by machine, or a restart would look like a loss.
  const labelOf = ({ id, machine }: HeardReport) =>
    name === 'runner' ? `${id} on ${machine}` : `The ${name} on ${machine}`;
  const silent = new Set(all.map(labelOf).filter((label) => !present.some((each) => labelOf(each) === label)));
  return [
    ...(present.length === 0 ? [['failed', 'None answers. Start one, or read its log.'] as const] : []),
    ...present.map((each): CheckResult => {
      const { problems, version } = each;
      if (problems.length > 0) return ['failed', `${labelOf(each)} is not ready. ${problems.join(' ')}`];
      if (version === gatewayVersion) return ['ok', `${labelOf(each)} is ready, version ${version}.`];
      return ['warning', `${labelOf(each)} is version ${version}, and this gateway is ${gatewayVersion}.`];
    }),
    ...[...silent].map((label): CheckResult => ['warning', `${label} has stopped answering.`]),
  ];
}

function checkRuns({ liveRuns, services }: InstallationReport): CheckResult[] {
  if (!liveRuns) return [['failed', 'The live runs cannot be listed, since no projector answers.']];
  const runners = services?.filter((each) => each.service === 'runner' && answers(each)).map(({ id }) => id);
  const stranded = liveRuns.filter(({ runnerId }) => runners?.includes(runnerId) === false);
  if (stranded.length === 0) return [['ok', `Live: ${liveRuns.length}.`]];
  return stranded.map(({ runId, runnerId }) => [
    'failed',
    `${runId} is live on the runner ${runnerId}, which does not answer. If its machine is gone for good, start a runner with that id, and end the run.`,
  ]);
}
