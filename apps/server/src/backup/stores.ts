import { setTimeout as sleep } from 'node:timers/promises';
import { Cluster } from '#messaging/cluster/cluster';
import { kvDocument } from '#messaging/cluster/kv-document';
import type { SharedDocument } from '#messaging/cluster/shared-document';
import type { Log } from '#platform/log';
import { aliveSubject, privateSubject } from '#contracts/subjects';
import { isJournalUrl } from '#journal/open';
import { journalOf } from '../../../cli/src/client/journal.js';
import { tokensFile } from '../tokens/tokens-file.js';
import { Failure } from '#platform/failure';
import { tell } from '../../../cli/src/output/print.js';
import type { Settings } from '../../../cli/src/client/settings.js';

const WITHIN_MS = 45_000;
/** A supervisor says twice a second that it is there. */
const LISTEN_MS = 1500;

/** Where an installation keeps what a backup holds. */
export interface Home {
  readonly journal: string;
  tokens(): Promise<SharedDocument>;
  hasSupervisor(): Promise<boolean>;
}

export async function homeOf(settings: Settings, prefix: string): Promise<Home> {
  const { data, nats, url } = settings;
  if (url !== undefined) {
    throw new Failure('usage', 'This command goes straight to the journal. Leave out --url, and unset BELAY_URL.');
  }
  const journal = await journalOf(settings);
  const isServedHere = () => data.servers().some((server) => server.journal === journal);
  if (!nats || !isJournalUrl(journal)) {
    return {
      journal,
      tokens: () => Promise.resolve(tokensFile(data)),
      hasSupervisor: () => Promise.resolve(isServedHere()),
    };
  }
  const log: Log = { debug: () => undefined, info: () => undefined, warn: tell, error: tell };
  let joining: Promise<Cluster | undefined> | undefined;
  const cluster = () => (joining ??= inTime(Cluster.join({ url: nats, prefix }, 'admin', log)));
  return {
    journal,
    async tokens() {
      const bucket = (await cluster())?.bucket('tokens');
      return bucket ? kvDocument(await inTime(bucket)) : tokensFile(data);
    },
    async hasSupervisor() {
      const subject = privateSubject(prefix, aliveSubject('supervisor'));
      return isServedHere() || ((await (await cluster())?.hears(subject, LISTEN_MS)) ?? false);
    },
  };
}

/** A service waits for NATS for ever, and a command must not. */
function inTime<Result>(waiting: Promise<Result>): Promise<Result> {
  const overdue = sleep(WITHIN_MS).then(() => {
    throw new Failure(
      'nats_unreachable',
      "NATS does not serve the named tokens. Check it, and use the administrator's URL.",
    );
  });
  return Promise.race([waiting, overdue]);
}
