import type { NatsConnection } from '@nats-io/transport-node';
import {
  type ClientProxy,
  ClientProxyFactory,
  type MessageHandler,
  ServerNats,
  Transport as NestTransport,
} from '@nestjs/microservices';
import { firstValueFrom, timeout } from 'rxjs';
import { describeError } from '#platform/errors';
import { privateSubject } from '#contracts/subjects';
import { connectionOptions } from './nats-options.js';
import type { Connection, NatsAddress, Transport } from './transport.js';

class AddressedServer extends ServerNats {
  constructor(
    options: ConstructorParameters<typeof ServerNats>[0],
    private readonly under: string,
  ) {
    super(options);
  }

  override addHandler(pattern: string, handler: MessageHandler, isEvent = false, extras = {}): void {
    // One replica answers a request, but every replica hears an event.
    const queue = isEvent ? {} : { queue: this.under };
    super.addHandler(`${this.under}.${pattern}`, handler, isEvent, { ...queue, ...extras });
  }
}

export function natsTransport(nats: NatsAddress, service: string): Transport {
  const options = connectionOptions(nats, service);
  const subject = (pattern: string) => privateSubject(nats.prefix, pattern);
  return {
    nats,
    server: (address) => new AddressedServer(options, subject(address)),
    connection: () => connectionThrough(ClientProxyFactory.create({ transport: NestTransport.NATS, options }), subject),
  };
}

function connectionThrough(client: ClientProxy, subject: (pattern: string) => string): Connection {
  return {
    async open() {
      await client.connect();
    },
    request: (pattern, request, timeoutMs) =>
      firstValueFrom(client.send<unknown>(subject(pattern), request).pipe(timeout(timeoutMs)), {
        defaultValue: undefined,
      }),
    // Nest exports neither error: the first is NATS's "no responders", the second its refusal to send while disconnected.
    wasNeverSent: (error) => /^(Empty response\.|Error: Connection lost\. Trying)/.test(describeError(error)),
    emit: (pattern, news) => client.emit(subject(pattern), news).subscribe({ error: () => undefined }),
    subscribe(pattern, take) {
      client.unwrap<NatsConnection>().subscribe(subject(pattern), {
        callback(error, message) {
          try {
            if (!error) take(message.json<{ data: unknown }>().data);
          } catch {
            // Only what is repeated is heard this way, so one that cannot be read is no loss.
          }
        },
      });
    },
    async close() {
      await client.close();
    },
  };
}
