import type { NatsConnection } from '@nats-io/transport-node';
import {
  type ClientProxy,
  ClientProxyFactory,
  type MessageHandler,
  ServerNats,
  Transport as NestTransport,
} from '@nestjs/microservices';
import { EmptyResponseException } from '@nestjs/microservices/errors/empty-response.exception.js';
import { firstValueFrom, timeout } from 'rxjs';
import { type Log, serviceLog } from '#platform/log';
import { logFailure } from '#platform/retry';
import { privateSubject } from '#contracts/subjects';
import { connectionOptions } from './nats-options.js';
import { type Connection, type NatsAddress, type Transport, Unreachable } from './transport.js';

class AddressedServer extends ServerNats {
  constructor(
    options: ConstructorParameters<typeof ServerNats>[0],
    private readonly address: string,
  ) {
    super(options);
  }

  override addHandler(pattern: string, handler: MessageHandler, isEvent = false, extras = {}): void {
    // One replica answers a request, but every replica hears an event.
    const queue = isEvent ? {} : { queue: this.address };
    super.addHandler(`${this.address}.${pattern}`, handler, isEvent, { ...queue, ...extras });
  }
}

export function natsTransport(nats: NatsAddress, service: string): Transport {
  const options = connectionOptions(nats, service);
  const subject = (pattern: string) => privateSubject(nats.prefix, pattern);
  return {
    nats,
    server: (address) => new AddressedServer(options, subject(address)),
    connection: () =>
      connectionThrough(
        ClientProxyFactory.create({ transport: NestTransport.NATS, options }),
        subject,
        serviceLog(service),
      ),
  };
}

function connectionThrough(client: ClientProxy, subject: (pattern: string) => string, log: Log): Connection {
  return {
    async open() {
      await client.connect();
    },
    async request(pattern, request, timeoutMs) {
      // While the connection is down this rejects at once, before anything is sent.
      await client.connect().catch((cause: unknown) => Promise.reject(new Unreachable('NATS is away.', { cause })));
      const replies = client.send<unknown>(subject(pattern), request).pipe(timeout(timeoutMs));
      return firstValueFrom(replies, { defaultValue: undefined }).catch((error: unknown) => {
        // This is how Nest reports NATS's "no responders".
        throw error instanceof EmptyResponseException ? new Unreachable('Nobody is subscribed.') : error;
      });
    },
    emit: (pattern, event) =>
      client.emit(subject(pattern), event).subscribe({ error: logFailure(log, `Emitting ${pattern}`) }),
    subscribe(pattern, listener) {
      client.unwrap<NatsConnection>().subscribe(subject(pattern), {
        callback(error, message) {
          try {
            if (!error) listener(message.json<{ data: unknown }>().data);
          } catch (cause) {
            // These events are repeated, so one that cannot be read is no loss.
            logFailure(log, `Reading ${pattern}`)(cause);
          }
        },
      });
    },
    async close() {
      await client.close();
    },
  };
}
