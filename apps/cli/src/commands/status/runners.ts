import { listFromAll } from '../../client/servers.js';
import type { Settings } from '../../client/settings.js';
import { printList } from '../../output/table.js';

export async function listRunners(settings: Settings): Promise<void> {
  const runners = (await listFromAll(settings, '/api/runners')).map(({ item }) => item);
  await printList(settings.json, runners, 'No runner answers.', {
    RUNNER: ({ runnerId }) => runnerId,
    MACHINE: ({ machine }) => machine,
    AGENTS: ({ agents, capacity }) => (capacity === null ? `${agents}` : `${agents} of ${capacity}`),
    LABELS: ({ labels }) => labels.join(', '),
  });
}
