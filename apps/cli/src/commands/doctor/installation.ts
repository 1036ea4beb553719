import { type HeardReport, type InstallationReport, REPORT_LIFE_MS } from '#contracts/messages/health';
import { SERVICE_NAMES, type ServiceName } from '#contracts/service-names';
import { type CheckResult, checkJournal } from './check-result.js';

const DAY_MS = 86_400_000;
const RENEW_WITHIN_DAYS = 30;

const answers = ({ silentMs }: HeardReport) => silentMs < REPORT_LIFE_MS;

/** Judges what a gateway reports. The keys name the checks. */
export function checkInstallation(report: InstallationReport, now: number): Record<string, CheckResult[]> {
  const { services, version, journal, nodes, certificates } = report;
  return {
    ...(services
      ? Object.fromEntries(SERVICE_NAMES.map((name) => [name, checkService(name, services, version)]))
      : { services: [['ok', `All four run in one process, version ${version}.`]] }),
    runs: checkRuns(report),
    journal: 'problem' in journal ? [['failed', journal.problem]] : checkJournal(journal),
    nats: nodes.map(({ address, version: its, problem }): CheckResult => {
      if (problem === undefined) return ['ok', `${address} answers, version ${its ?? 'unknown'}.`];
      return ['failed', `${address} cannot be used (${problem}).`];
    }),
    certificate: certificates.map(({ of, expiresAt }): CheckResult => {
      const [daysLeft, day] = [(Date.parse(expiresAt) - now) / DAY_MS, expiresAt.slice(0, 10)];
      if (daysLeft <= 0) return ['failed', `That of ${of} expired on ${day}. Renew it.`];
      if (daysLeft < RENEW_WITHIN_DAYS) return ['warning', `That of ${of} expires on ${day}. Renew it.`];
      return ['ok', `That of ${of} is good until ${day}.`];
    }),
  };
}

function checkService(name: ServiceName, services: readonly HeardReport[], gatewayVersion: string): CheckResult[] {
  const all = services.filter(({ service }) => service === name);
  const present = all.filter(answers);
  // A process that was restarted has a new name, so only a machine that has fallen silent is worth a word.
  const placeOf = ({ id, machine }: HeardReport) =>
    name === 'runner' ? `${id} on ${machine}` : `The one on ${machine}`;
  const silent = new Set(all.map(placeOf).filter((place) => !present.some((each) => placeOf(each) === place)));
  return [
    ...(present.length === 0 ? [['failed', 'None answers. Start one, or read its log.'] as const] : []),
    ...present.map((each): CheckResult => {
      const { problems, version } = each;
      if (problems.length > 0) return ['failed', `${placeOf(each)} is not ready. ${problems.join(' ')}`];
      if (version === gatewayVersion) return ['ok', `${placeOf(each)} is ready, version ${version}.`];
      return ['warning', `${placeOf(each)} is version ${version}, and this gateway is ${gatewayVersion}.`];
    }),
    ...[...silent].map((place): CheckResult => ['warning', `${place} has fallen silent.`]),
  ];
}

function checkRuns({ liveRuns, services }: InstallationReport): CheckResult[] {
  if (!liveRuns) return [['failed', 'They cannot be listed, since no projector answers.']];
  const runners = services?.filter((each) => each.service === 'runner' && answers(each)).map(({ id }) => id);
  const stranded = liveRuns.filter(({ runnerId }) => runners?.includes(runnerId) === false);
  if (stranded.length === 0) return [['ok', `Live: ${liveRuns.length}.`]];
  return stranded.map(({ runId, runnerId }) => [
    'failed',
    `${runId} is live on the runner ${runnerId}, which is silent. If its machine is gone for good, start a runner with that id, and end the run.`,
  ]);
}
