import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { Metadata, Server, ServerCredentials, status } from '@grpc/grpc-js';

const require = createRequire(import.meta.url);
const generated = (file) => require(`@kurrent/kurrentdb-client/generated/kurrentdb/protocols/v1/${file}.js`);
const { StreamsService } = generated('streams_grpc_pb');
const { ServerFeaturesService } = generated('serverfeatures_grpc_pb');
const { SupportedMethod, SupportedMethods } = generated('serverfeatures_pb');
const { BatchAppendResp, ReadReq, ReadResp, TombstoneResp } = generated('streams_pb');
const { Empty, MaximumAppendSizeExceeded, StreamDeleted, Timeout, WrongExpectedVersion } = generated('shared_pb');
const { Status } = generated('status_pb');
const { Any } = createRequire(require.resolve('@kurrent/kurrentdb-client'))('google-protobuf/google/protobuf/any_pb');

const BAD_LOGIN = { code: status.UNAUTHENTICATED, details: 'Bad gRPC response. HTTP status code: 401' };

const nameOf = (identifier) => Buffer.from(identifier.getStreamName_asU8()).toString();

/**
 * A KurrentDB in memory, as its documentation describes one: atomic appends against an expected revision, repeats
 * that succeed when their event ids match, a limit on an append's size, its deadline, truncation by `$tb`, tombstones,
 * and a login over TLS. The real client talks to it over gRPC. It shows how the store uses the protocol, and nothing
 * about a real server.
 */
export class KurrentStandIn {
  maxAppendBytes = 1024 * 1024;
  clockAheadMs = 0;
  port = 0;
  #secured;
  #server;
  #streams = new Map();
  #deleted = new Set();
  #position = 0;

  get url() {
    const tls = this.#secured ? `tlsCAFile=${this.#secured.certificate}` : 'tls=false';
    return `kurrentdb://${this.#secured ? 'localhost' : '127.0.0.1'}:${this.port}?${tls}`;
  }

  /** From its next start it takes only this `user:password`. That needs TLS, whose files are made in the folder. */
  requireLogin(login, folder) {
    const [key, certificate] = [join(folder, 'key.pem'), join(folder, 'certificate.pem')];
    const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost'.split(' ');
    const extensions = ['-addext', 'subjectAltName=DNS:localhost', '-addext', 'basicConstraints=CA:FALSE'];
    execFileSync('openssl', [...request, ...extensions, '-keyout', key, '-out', certificate], { stdio: 'pipe' });
    const pair = { private_key: readFileSync(key), cert_chain: readFileSync(certificate) };
    const header = `Basic ${Buffer.from(login).toString('base64')}`;
    this.#secured = { certificate, header, credentials: ServerCredentials.createSsl(null, [pair]) };
  }

  /** After a stop it comes back on the same port, with the same events. */
  async start() {
    this.#server = new Server({ 'grpc.max_receive_message_length': 16 * 1024 * 1024 });
    this.#server.addService(ServerFeaturesService, { getSupportedMethods: (_, reply) => reply(null, features()) });
    this.#server.addService(StreamsService, {
      read: (call) => (this.#admits(call) ? this.#read(call) : call.emit('error', BAD_LOGIN)),
      batchAppend: (call) => (this.#admits(call) ? this.#batchAppend(call) : call.emit('error', BAD_LOGIN)),
      tombstone: (call, reply) => (this.#admits(call) ? this.#tombstone(call, reply) : reply(BAD_LOGIN)),
    });
    this.port = await new Promise((resolve, reject) => {
      const bound = (error, port) => (error ? reject(error) : resolve(port));
      this.#server.bindAsync(
        `127.0.0.1:${this.port}`,
        this.#secured?.credentials ?? ServerCredentials.createInsecure(),
        bound,
      );
    });
    return this;
  }

  stop() {
    this.#server.forceShutdown();
  }

  #admits({ metadata }) {
    return !this.#secured || metadata.get('authorization')[0] === this.#secured.header;
  }

  #read(call) {
    const options = call.request.getOptions();
    const range = options.getStream();
    const identifier = range.getStreamIdentifier();
    const name = nameOf(identifier);
    if (this.#deleted.has(name)) return void call.emit('error', deleted(name));
    const all = this.#streams.get(name);
    if (!all) {
      call.write(new ReadResp().setStreamNotFound(new ReadResp.StreamNotFound().setStreamIdentifier(identifier)));
      return void call.end();
    }
    const metadata = this.#streams.get(`$$${name}`)?.at(-1);
    const kept = metadata ? (JSON.parse(Buffer.from(metadata.getData_asU8()).toString()).$tb ?? 0) : 0;
    const from = range.hasStart() ? 0 : range.hasEnd() ? Infinity : Number(range.getRevision());
    const events =
      options.getReadDirection() === ReadReq.Options.ReadDirection.BACKWARDS
        ? all.slice(kept, from + 1).reverse()
        : all.slice(Math.max(kept, from));
    for (const event of events.slice(0, Number(options.getCount()))) {
      call.write(new ReadResp().setEvent(new ReadResp.ReadEvent().setEvent(event).setNoPosition(new Empty())));
    }
    call.end();
  }

  #batchAppend(call) {
    const pending = new Map();
    call.on('end', () => call.end());
    call.on('data', (request) => {
      const id = request.getCorrelationId();
      const append = pending.get(id.getString()) ?? { options: request.getOptions(), proposed: [] };
      append.proposed.push(...request.getProposedMessagesList());
      if (!request.getIsFinal()) return void pending.set(id.getString(), append);
      pending.delete(id.getString());
      call.write(this.#append(append).setCorrelationId(id).setStreamIdentifier(append.options.getStreamIdentifier()));
    });
  }

  #append({ options, proposed }) {
    const identifier = options.getStreamIdentifier();
    const name = nameOf(identifier);
    if (options.getDeadline21100().toDate() <= Date.now() + this.clockAheadMs) return failure('Timeout', new Timeout());
    const bytes = proposed.reduce((sum, event) => sum + event.serializeBinary().length, 0);
    if (bytes > this.maxAppendBytes) {
      return failure(
        'MaximumAppendSizeExceeded',
        new MaximumAppendSizeExceeded().setMaxappendsize(this.maxAppendBytes),
      );
    }
    if (this.#deleted.has(name)) return failure('StreamDeleted', new StreamDeleted().setStreamIdentifier(identifier));
    const events = this.#streams.get(name) ?? [];
    const next = options.hasAny() ? events.length : options.hasNoStream() ? 0 : Number(options.getStreamPosition()) + 1;
    if (next === events.length) {
      for (const event of proposed) events.push(this.#record(event, identifier, events.length));
      this.#streams.set(name, events);
    } else if (proposed.some((event, at) => event.getId().getString() !== events[next + at]?.getId().getString())) {
      const wrong = new WrongExpectedVersion();
      if (events.length > 0) wrong.setCurrentStreamRevision(`${events.length - 1}`);
      return failure('WrongExpectedVersion', wrong);
    }
    return new BatchAppendResp().setSuccess(
      new BatchAppendResp.Success().setCurrentRevision(`${next + proposed.length - 1}`),
    );
  }

  #record(proposed, identifier, revision) {
    const position = `${++this.#position}`;
    const event = new ReadResp.ReadEvent.RecordedEvent()
      .setId(proposed.getId())
      .setStreamIdentifier(identifier)
      .setStreamRevision(`${revision}`)
      .setPreparePosition(position)
      .setCommitPosition(position)
      .setCustomMetadata(proposed.getCustomMetadata_asU8())
      .setData(proposed.getData_asU8());
    proposed.getMetadataMap().forEach((value, key) => event.getMetadataMap().set(key, value));
    // In ticks of 100 ns.
    event.getMetadataMap().set('created', `${Date.now()}0000`);
    return event;
  }

  #tombstone({ request }, reply) {
    const name = nameOf(request.getOptions().getStreamIdentifier());
    if (this.#deleted.has(name)) return void reply(deleted(name));
    this.#deleted.add(name);
    this.#streams.delete(name);
    reply(null, new TombstoneResp().setNoPosition(new Empty()));
  }
}

/** Every current server offers batchAppend, and the client then uses it for every append. */
function features() {
  const method = (name) =>
    new SupportedMethod().setServiceName('event_store.client.streams.streams').setMethodName(name);
  return new SupportedMethods()
    .setEventStoreServerVersion('24.10.0')
    .setMethodsList(['read', 'batchappend', 'tombstone'].map(method));
}

function failure(type, details) {
  const packed = new Any();
  packed.pack(details.serializeBinary(), `event_store.client.${type}`);
  return new BatchAppendResp().setError(new Status().setMessage(type).setDetails(packed));
}

function deleted(name) {
  const metadata = new Metadata();
  metadata.set('exception', 'stream-deleted');
  metadata.set('stream-name', name);
  return { code: status.FAILED_PRECONDITION, details: `Event stream '${name}' is deleted.`, metadata };
}
