import { connect, type Msg, type NatsConnection } from '@nats-io/transport-node';
import { IsInt, IsOptional, IsString, Max, Min } from 'class-validator';
import { PAGE_ITEMS_MAX } from '#contracts/services/projector';
import { type Log, systemClock } from '#contracts/system';
import { refusalOf } from '#contracts/transport/microservice';
import { connectionOptions } from '#contracts/transport/nats';
import type { NatsAddress } from '#contracts/transport/transport';
import { problemsWith } from '#contracts/validation';
import { Refusal } from '#domain/refusals';
import type { JournalReader } from '#journal';
import { Feed } from './feed.js';
import type { Projector } from './projector.js';

const SWEEP_MS = 1000;

class DashboardQuery {
  /** An id, a unique prefix or `last`. */
  @IsOptional() @IsString() readonly runId?: string;
  @IsOptional() @IsInt() @Min(1) readonly from?: number;
  @IsOptional() @IsInt() @Min(1) @Max(PAGE_ITEMS_MAX) readonly limit?: number;
}

export interface Dashboards {
  readonly feed: Feed;
  close(): Promise<void>;
}

/** The public subjects. They carry plain JSON with no Nest wrapper, so that any NATS client can read them. */
export async function serveDashboards(
  address: NatsAddress,
  projector: Projector,
  journal: JournalReader,
  log: Log,
): Promise<Dashboards> {
  const { prefix } = address;
  const nats = await connect(connectionOptions(address, 'projector'));
  const publish = (subject: string, message: object) => nats.publish(subject, JSON.stringify(message));
  const feed = new Feed({ journal, clock: systemClock, log, prefix, publish });
  await feed.start();
  const sweeping = setInterval(() => void feed.sweep(), SWEEP_MS);
  void repeatOnReconnect(nats, feed);

  const queries: Record<string, (query: DashboardQuery) => Promise<object>> = {
    runs: async ({ limit = 100 }) => ({ runs: await projector.runs({ limit }) }),
    state: ({ runId = 'last' }) => projector.snapshot(runId),
    events: ({ runId = 'last', from = 1 }) => projector.events({ runId, from }),
  };
  for (const [name, ask] of Object.entries(queries)) {
    const subject = `${prefix}.query.${name}`;
    nats.subscribe(subject, { queue: subject, callback: (error, request) => void (error ?? reply(request, ask, log)) });
  }
  await nats.flush();
  return {
    feed,
    async close() {
      clearInterval(sweeping);
      await feed.sweep();
      await Promise.race([
        nats.flush().catch(() => undefined),
        new Promise((resolve) => setTimeout(resolve, SWEEP_MS)),
      ]);
      await nats.close();
    },
  };
}

async function repeatOnReconnect(nats: NatsConnection, feed: Feed): Promise<void> {
  for await (const { type } of nats.status()) if (type === 'reconnect') void feed.reconnected();
}

async function reply(request: Msg, ask: (query: DashboardQuery) => Promise<object>, log: Log): Promise<void> {
  try {
    request.respond(JSON.stringify(await ask(queryIn(request))));
  } catch (error) {
    request.respond(JSON.stringify({ error: refusalOf(error, log) }));
  }
}

function queryIn(request: Msg): DashboardQuery {
  let query: unknown;
  try {
    query = request.data.length > 0 ? request.json() : {};
  } catch {
    throw new Refusal('request_invalid', 'A query is a JSON object, or empty.');
  }
  const problems = problemsWith(DashboardQuery, query);
  if (problems.length > 0) throw new Refusal('request_invalid', `The query is malformed: ${problems.join('; ')}.`);
  return query as DashboardQuery;
}
