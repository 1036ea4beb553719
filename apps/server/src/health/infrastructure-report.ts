import { X509Certificate } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import type { CertificateReport, InfrastructureReport, NatsNodeReport } from '#contracts/messages/health';
import { describeError } from '#platform/errors';
import type { NatsAddress } from '#messaging/transport/transport';
import { parseAddress } from '#journal/jetstream/address';
import { inspectJournal } from '#journal/open';

const REACH_MS = 3000;

interface NodeVisit {
  readonly node: NatsNodeReport;
  readonly certificates: CertificateReport[];
}

/** Looks at the journal, each NATS node and the certificates as they are now, and changes nothing. */
export async function inspectInfrastructure(
  journalAt: string,
  nats: NatsAddress | undefined,
  gatewayCertificate: string | undefined,
): Promise<InfrastructureReport> {
  const { servers, caFile } = nats ? parseAddress(nats.url) : { servers: [], caFile: undefined };
  const [journal, visits, authority] = await Promise.all([
    inspectJournal(journalAt).catch((error: unknown) => ({ problem: describeError(error) })),
    Promise.all(nats ? servers.map((address) => visit(nats, address)) : []),
    // If it cannot be read, every visit says so.
    caFile === undefined
      ? undefined
      : readFile(caFile)
          .then((pem) => expiry('the authority', pem))
          .catch(() => undefined),
  ]);
  const certificates = [
    ...(authority ? [authority] : []),
    ...visits.flatMap((each) => each.certificates),
    ...(gatewayCertificate === undefined ? [] : [expiry('the gateway', gatewayCertificate)]),
  ];
  return { journal, nodes: visits.map(({ node }) => node), certificates };
}

async function visit({ url }: NatsAddress, address: string): Promise<NodeVisit> {
  const { connect } = await import('@nats-io/transport-node');
  const { reachOptions } = await import('#journal/jetstream/reach');
  const certificates: CertificateReport[] = [];
  try {
    const options = reachOptions({ ...parseAddress(url), servers: [address] }, ({ raw }) => {
      certificates[0] = expiry(`NATS at ${address}`, raw);
    });
    const connection = await connect({ ...options, name: 'belay-doctor', reconnect: false, timeout: REACH_MS });
    const version = connection.info?.version ?? 'unknown';
    await connection.close();
    return { node: { address, version }, certificates };
  } catch (error) {
    return { node: { address, problem: describeError(error) }, certificates };
  }
}

function expiry(of: string, certificate: string | Buffer): CertificateReport {
  return { of, expiresAt: new Date(new X509Certificate(certificate).validTo).toISOString() };
}
