import type { StreamConfig } from '@nats-io/jetstream';
import type { NatsConnection } from '@nats-io/transport-node';
import { JournalRefused } from '../port/errors.js';

const OLDEST_SAFE = '2.10.23';
const FORMAT = 1;

export const JOURNAL_METADATA = { belay_journal_format: `${FORMAT}` };

export function requireSafeVersion({ info }: NatsConnection): void {
  if (!info || info.version.localeCompare(OLDEST_SAFE, 'en', { numeric: true }) >= 0) return;
  throw new JournalRefused(
    'journal_unusable',
    `The NATS server is version ${info.version}, which can lose a stream in a crash or accept two conflicting ` +
      `writes. Upgrade every node to ${OLDEST_SAFE} or newer.`,
  );
}

export function requireJournal({ name, metadata }: StreamConfig): void {
  const format = Number(metadata?.belay_journal_format);
  if (Number.isNaN(format)) {
    throw new JournalRefused(
      'not_a_journal',
      `The stream ${name} is not a Belay journal, so it was left as it is. Name another with ?stream=NAME.`,
    );
  }
  if (format > FORMAT) {
    throw new JournalRefused(
      'journal_too_new',
      `The stream ${name} is in journal format ${format}, and this Belay knows only format ${FORMAT}. Upgrade Belay.`,
    );
  }
}

export function requireDurable(config: StreamConfig, replicas: number | undefined): void {
  const losesEvents = {
    storage: config.storage !== 'file',
    retention: config.retention !== 'limits',
    discard: config.discard !== 'new',
    max_age: config.max_age > 0,
    max_msgs_per_subject: config.max_msgs_per_subject > 0,
    persist_mode: config.persist_mode === 'async',
  };
  const [setting] = Object.entries(losesEvents).find(([, loses]) => loses) ?? [];
  if (setting) {
    throw new JournalRefused(
      'journal_unusable',
      `The ${setting} setting of the stream ${config.name} lets the server drop events. Undo it with ` +
        '"nats stream edit", or name a new stream with ?stream=NAME.',
    );
  }
  if (replicas !== undefined && replicas !== config.num_replicas) {
    throw new JournalRefused(
      'journal_unusable',
      `The URL asks for replicas=${replicas}, but the stream ${config.name} has ${config.num_replicas}. Change the ` +
        'URL, or the stream with "nats stream edit", or move the journal with `belay backup` and `belay restore`.',
    );
  }
}
