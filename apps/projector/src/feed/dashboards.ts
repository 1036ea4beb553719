import { connect, type Msg, type NatsConnection } from '@nats-io/transport-node';
import { IsInt, IsOptional, IsString, Max, Min } from 'class-validator';
import { dashboardSubject } from '#contracts/subjects';
import { PAGE_ITEMS_MAX } from '#domain/limits';
import type { Log } from '#platform/log';
import { logFailure, withDeadline } from '#platform/retry';
import { refusalOf } from '#messaging/rpc/microservice';
import { connectionOptions } from '#messaging/transport/nats-options';
import type { NatsAddress } from '#messaging/transport/transport';
import { problemsWith } from '#contracts/validation/checks';
import { Refusal } from '#domain/refusals';
import type { Publish } from './event-publisher.js';
import type { Projector } from '../queries/projector.js';

const FLUSH_WITHIN_MS = 1000;

class DashboardQuery {
  /** An id, a unique prefix or `last`. */
  @IsOptional() @IsString() readonly runId?: string;
  @IsOptional() @IsInt() @Min(1) readonly from?: number;
  @IsOptional() @IsInt() @Min(1) @Max(PAGE_ITEMS_MAX) readonly limit?: number;
}

export interface Dashboards {
  readonly publish: Publish;
  onReconnect(action: () => void): void;
  close(): Promise<void>;
}

/** The public subjects. They carry plain JSON with no Nest wrapper, so that any NATS client can read them. */
export async function serveDashboards(address: NatsAddress, projector: Projector, log: Log): Promise<Dashboards> {
  const { prefix } = address;
  const nats = await connect(connectionOptions(address, 'projector'));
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
    publish: (topic, tokens, message) => nats.publish(dashboardSubject(prefix, topic, tokens), JSON.stringify(message)),
    onReconnect: (action) => void onEachReconnect(nats, action),
    async close() {
      await withDeadline(nats.flush(), FLUSH_WITHIN_MS).catch(
        logFailure(log, 'Flushing the last messages to dashboards'),
      );
      await nats.close();
    },
  };
}

async function onEachReconnect(nats: NatsConnection, action: () => void): Promise<void> {
  for await (const { type } of nats.status()) if (type === 'reconnect') action();
}

async function reply(request: Msg, answer: (query: DashboardQuery) => Promise<object>, log: Log): Promise<void> {
  try {
    request.respond(JSON.stringify(await answer(queryIn(request))));
  } catch (error) {
    request.respond(JSON.stringify({ error: refusalOf(error, log) }));
  }
}

function queryIn(request: Msg): DashboardQuery {
  let query: unknown;
  try {
    query = request.data.length > 0 ? request.json() : {};
  } catch {
    throw new Refusal('request_invalid', 'The query is not valid JSON. Send a JSON object, or an empty message.');
  }
  const problems = problemsWith(DashboardQuery, query);
  if (problems.length > 0) throw new Refusal('request_invalid', `The query is malformed: ${problems.join('; ')}.`);
  return query as DashboardQuery;
}
