import { healthSubject } from '#contracts/messages/health';
import { noticePassesService } from '#contracts/messages/notice-passes';
import { projectorService } from '#contracts/messages/projector';
import { runnerHostService } from '#contracts/messages/runner-host';
import { SUBMISSION_TIMEOUTS_MS } from '#contracts/messages/submissions';
import type { ServiceName } from '#contracts/service-names';
import {
  aliveSubject,
  type Bucket,
  bucketName,
  inboxPrefix,
  PRESENCE_SUBJECT,
  privateSubject,
} from '#contracts/subjects';
import { NODE_SETTINGS_SUBJECT } from '#journal/jetstream/subjects';

export type NatsRole = ServiceName | 'dashboard' | 'admin';

export interface Permissions {
  readonly publish: string[];
  readonly subscribe: string[];
}

export interface Scope {
  /** Confines the runner's user to one runner, whose agents could otherwise read what is sent to the others. */
  readonly runnerId?: string;
  /** The JetStream stream of a cluster's journal. If it is given, the roles get their KV buckets too. */
  readonly stream?: string;
}

/** Each role's subjects. Only the gateway sends commands, only the supervisor has a runner answer or type, and a dashboard reads. */
export function natsPermissions(prefix: string, { runnerId = '*', stream }: Scope = {}): Record<NatsRole, Permissions> {
  const privately = (...patterns: string[]) => patterns.map((pattern) => privateSubject(prefix, pattern));
  const to = (address: string, ...methods: string[]) => privately(...methods.map((method) => `${address}.${method}`));
  const inbox = (service: string) => `${inboxPrefix(prefix, service)}.>`;
  const feed = ['events', 'prompts', 'actions', 'status', 'notices', 'heads'].map((topic) => `${prefix}.${topic}.>`);
  const queries = `${prefix}.query.>`;
  const [supervisors, runners] = [aliveSubject('supervisor'), aliveSubject('runner')];

  const health = (service: ServiceName) => privateSubject(prefix, healthSubject(service, runnerId));

  const streamApi = (name: string, ...verbs: string[]) => verbs.map((verb) => `$JS.API.STREAM.${verb}.${name}`);
  const inCluster = (subjects: (journal: string) => string[]) => (stream === undefined ? [] : subjects(stream));
  const buckets = (...kinds: Bucket[]) =>
    kinds
      .map((kind) => bucketName(prefix, kind))
      .flatMap((name) => [`$KV.${name}.>`, ...streamApi(`KV_${name}`, 'INFO', 'CREATE', 'MSG.GET')]);

  return {
    gateway: {
      publish: [
        ...to('supervisor.*', 'startRun', 'command', 'type', 'resize', 'projectRules', 'forgetProjectRule'),
        ...to('projector', ...Object.keys({ ...projectorService.timeoutsMs, ...noticePassesService.timeoutsMs })),
        ...to('runner.*', 'output', 'stdin', 'screen', 'request', ...Object.keys(runnerHostService('*').timeoutsMs)),
        ...privately(PRESENCE_SUBJECT),
        health('gateway'),
        // For `belay doctor`. These show how the journal is stored, but none of its events.
        ...inCluster((journal) => [...buckets('tokens'), ...streamApi(journal, 'INFO'), NODE_SETTINGS_SUBJECT]),
      ],
      subscribe: [inbox('gateway'), ...privately(PRESENCE_SUBJECT, supervisors, runners, healthSubject('>', ''))],
    },
    supervisor: {
      publish: [
        ...to('runner', '>'),
        ...to('projector', 'outages', 'appended'),
        ...privately(supervisors),
        health('supervisor'),
        inbox('gateway'),
        inbox('runner'),
        ...inCluster((journal) => [
          `belay-journal.${journal}.>`,
          ...streamApi(journal, 'INFO', 'CREATE', 'MSG.GET'),
          ...buckets('supervisors', 'remembered'),
        ]),
      ],
      subscribe: [...to('supervisor', '>'), ...privately(runners), inbox('supervisor'), health('supervisor')],
    },
    runner: {
      publish: [
        ...to('supervisor.*', 'facts', ...Object.keys(SUBMISSION_TIMEOUTS_MS)),
        ...privately(runners),
        health('runner'),
        inbox('gateway'),
        inbox('supervisor'),
        // A runner that starts asks whether another has its id.
        ...to(`runner.${runnerId}`, 'describe'),
        inbox(`runner.${runnerId}`),
      ],
      subscribe: [
        ...to(`runner.${runnerId}`, '>'),
        ...privately(supervisors),
        inbox(`runner.${runnerId}`),
        health('runner'),
      ],
    },
    projector: {
      publish: [
        ...feed,
        health('projector'),
        inbox('gateway'),
        '_INBOX.>',
        ...inCluster((journal) => [...streamApi(journal, 'INFO', 'MSG.GET'), ...buckets('projectors', 'notices')]),
      ],
      subscribe: [...to('projector', '>'), queries, inbox('projector'), health('projector')],
    },
    // Prunes, backs up and restores. It can command no run, and receives only the supervisors' heartbeats.
    admin: {
      // An empty list would allow everything.
      publish: [
        inbox('admin'),
        ...inCluster((journal) => [
          `belay-journal.${journal}.>`,
          ...streamApi(journal, 'INFO', 'CREATE', 'MSG.GET', 'PURGE'),
          NODE_SETTINGS_SUBJECT,
          ...buckets('tokens', 'remembered'),
        ]),
      ],
      subscribe: [inbox('admin'), ...privately(supervisors)],
    },
    dashboard: { publish: [queries], subscribe: [...feed, '_INBOX.>'] },
  };
}
