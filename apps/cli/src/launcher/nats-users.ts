import { inboxPrefix, privateSubject } from '#contracts/subjects';
import type { ServiceName } from './server.js';

export type NatsRole = ServiceName | 'dashboard';

/** Who may say and hear what. Only the gateway commands, only the supervisor tells a runner to write, and a dashboard reads. */
export function natsPermissions(prefix: string): Record<NatsRole, { publish: string[]; subscribe: string[] }> {
  const to = (address: string, ...methods: string[]) =>
    methods.map((method) => privateSubject(prefix, `${address}.${method}`));
  const inbox = (service: ServiceName) => `${inboxPrefix(prefix, service)}.>`;
  const news = ['events', 'prompts', 'status', 'notices', 'heads'].map((topic) => `${prefix}.${topic}.>`);
  const queries = `${prefix}.query.>`;
  return {
    gateway: {
      publish: [
        ...to('supervisor', 'startRun', 'command', 'type', 'resize'),
        ...to('projector', 'runs', 'status', 'agents', 'prompts', 'prompt', 'events'),
        ...to('runner.*', 'output', 'screen'),
      ],
      subscribe: [inbox('gateway')],
    },
    supervisor: {
      publish: [...to('runner', '>'), ...to('projector', 'outages', 'appended'), inbox('gateway'), inbox('runner')],
      subscribe: [...to('supervisor', '>'), inbox('supervisor')],
    },
    runner: {
      publish: [...to('supervisor', 'facts'), inbox('gateway'), inbox('supervisor')],
      subscribe: [...to('runner', '>'), inbox('runner')],
    },
    projector: { publish: [...news, inbox('gateway'), '_INBOX.>'], subscribe: [...to('projector', '>'), queries] },
    dashboard: { publish: [queries], subscribe: [...news, '_INBOX.>'] },
  };
}
