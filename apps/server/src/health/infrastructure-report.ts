import { X509Certificate } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import type { CertificateReport, InfrastructureReport } from '#contracts/messages/health';
import { parseAddress } from '#journal/jetstream/address';
import type { NatsAddress } from '#messaging/transport/transport';
import { describeError } from '#platform/errors';
import { journalReport } from '../journal/read-only-checks.js';

const CONNECT_WITHIN_MS = 3000;

/** Looks at the journal, each NATS node and the certificates as they are now, and changes nothing. */
export async function inspectInfrastructure(
  journalAt: string,
  nats: NatsAddress | undefined,
  gatewayCertificate: string | undefined,
): Promise<InfrastructureReport> {
  const { servers, caFile } = nats ? parseAddress(nats.url) : { servers: [], caFile: undefined };
  const [journal, checks, authority] = await Promise.all([
    journalReport(journalAt),
    Promise.all(nats ? servers.map((address) => checkNode(nats, address)) : []),
    // An unreadable CA file is reported with each node, since no connection can be made without it.
    caFile && authorityIn(caFile).catch(() => undefined),
  ]);
  const certificates = [
    ...(authority ? [authority] : []),
    ...checks.flatMap((each) => each.certificates),
    ...(gatewayCertificate === undefined ? [] : [expiry('the gateway', gatewayCertificate)]),
  ];
  return { journal, nodes: checks.map(({ node }) => node), certificates };
}

async function checkNode({ url }: NatsAddress, address: string) {
  const { connect } = await import('@nats-io/transport-node');
  const { reachOptions } = await import('#journal/jetstream/reach');
  const certificates: CertificateReport[] = [];
  try {
    const options = reachOptions({ ...parseAddress(url), servers: [address] }, ({ raw }) => {
      certificates[0] = expiry(`NATS at ${address}`, raw);
    });
    const connection = await connect({
      ...options,
      name: 'belay-doctor',
      reconnect: false,
      timeout: CONNECT_WITHIN_MS,
    });
    const version = connection.info?.version ?? 'unknown';
    await connection.close();
    return { node: { address, version }, certificates };
  } catch (error) {
    return { node: { address, problem: describeError(error) }, certificates };
  }
}

async function authorityIn(caFile: string): Promise<CertificateReport> {
  return expiry('the authority', await readFile(caFile));
}

function expiry(of: string, certificate: string | Buffer): CertificateReport {
  return { of, expiresAt: new Date(new X509Certificate(certificate).validTo).toISOString() };
}
