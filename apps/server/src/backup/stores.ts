import { aliveSubject, privateSubject } from '#contracts/subjects';
import { isJournalUrl } from '#journal/open';
import { Cluster } from '#messaging/cluster/cluster';
import { kvDocument } from '#messaging/cluster/kv-document';
import { clusterRules } from '../documents/cluster-rules.js';
import type { SharedDocument } from '#platform/shared-document';
import type { DataFolder } from '#platform/data-folder';
import { Failure } from '#platform/failure';
import type { Log } from '#platform/log';
import { DeadlineExceeded, withDeadline } from '#platform/retry';
import { rememberedFile, tokensFile } from '../documents/document-file.js';

const NATS_WITHIN_MS = 45_000;
const RULES_WITHIN_MS = 10_000;
/** Three of a supervisor's heartbeats. */
const LISTEN_MS = 1500;

/** Where an installation keeps what a backup holds: the journal, and the named tokens and remembered rules in NATS or the data folder. */
export interface StoreLocation {
  readonly data: DataFolder;
  readonly journal: string;
  readonly nats: string | undefined;
  readonly prefix: string;
}

export class Stores {
  private joining: Promise<Cluster | undefined> | undefined;

  constructor(
    private readonly location: StoreLocation,
    private readonly warn: (message: string) => void,
  ) {}

  async tokens(): Promise<SharedDocument> {
    const bucket = (await this.cluster())?.bucket('tokens');
    return bucket ? kvDocument(await withNatsDeadline(bucket)) : tokensFile(this.location.data);
  }

  async remembered(): Promise<SharedDocument> {
    const cluster = await this.cluster();
    return cluster ? clusterRules(cluster, RULES_WITHIN_MS) : rememberedFile(this.location.data);
  }

  async hasSupervisor(): Promise<boolean> {
    const { data, journal, prefix } = this.location;
    if (data.servers().some((server) => server.journal === journal)) return true;
    const heartbeats = privateSubject(prefix, aliveSubject('supervisor'));
    return (await (await this.cluster())?.seesMessageOn(heartbeats, LISTEN_MS)) ?? false;
  }

  private cluster(): Promise<Cluster | undefined> | undefined {
    const { journal, nats, prefix } = this.location;
    if (!nats || !isJournalUrl(journal)) return undefined;
    const log: Log = { debug: () => undefined, info: () => undefined, warn: this.warn, error: this.warn };
    return (this.joining ??= withNatsDeadline(Cluster.join({ url: nats, prefix }, 'admin', log)));
  }
}

/** `Cluster` waits for NATS for ever, as a service should and a command must not. */
function withNatsDeadline<Result>(waiting: Promise<Result>): Promise<Result> {
  return withDeadline(waiting, NATS_WITHIN_MS).catch((error: unknown) => {
    if (!(error instanceof DeadlineExceeded)) throw error;
    throw new Failure(
      'nats_unreachable',
      "The named tokens cannot be read from NATS. Check that it is up, and give the admin user's URL with --nats-file.",
    );
  });
}
