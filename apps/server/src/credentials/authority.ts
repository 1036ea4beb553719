import { spawnSync } from 'node:child_process';
import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Failure } from '#platform/failure';

const AUTHORITY_DAYS = 3650;
/** The longest that Apple's systems accept. */
const CERTIFICATE_DAYS = 825;

export interface Authority {
  readonly certificateFile: string;
  readonly keyFile: string;
}

export interface Subject {
  readonly name: string;
  readonly hosts: readonly string[];
  readonly keyFile: string;
  /** Only nodes get a client certificate, since NATS lets any holder of one join its cluster. */
  readonly isNode: boolean;
}

export function newTlsKey(): string {
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  return String(privateKey.export({ type: 'pkcs8', format: 'pem' }));
}

export function authorityCertificate(keyFile: string): string {
  const name = `Belay authority ${randomBytes(4).toString('hex')}`;
  const extensions = ['basicConstraints=critical,CA:TRUE,pathlen:0', 'keyUsage=critical,keyCertSign'];
  return signCertificate(name, keyFile, ['-signkey', keyFile], AUTHORITY_DAYS, extensions);
}

export function issue(authority: Authority, { name, hosts, keyFile, isNode }: Subject): string {
  const names = hosts.map((host) => host.replace(/^\[|\]$/g, '')).map((host) => `${isIP(host) ? 'IP' : 'DNS'}:${host}`);
  const signer = ['-CA', authority.certificateFile, '-CAkey', authority.keyFile];
  return signCertificate(name, keyFile, signer, CERTIFICATE_DAYS, [
    'basicConstraints=critical,CA:FALSE',
    'keyUsage=critical,digitalSignature',
    `extendedKeyUsage=serverAuth${isNode ? ',clientAuth' : ''}`,
    `subjectAltName=${names.join(',')}`,
    'authorityKeyIdentifier=keyid',
  ]);
}

function signCertificate(name: string, keyFile: string, signer: string[], days: number, extensions: string[]): string {
  const scratch = mkdtempSync(join(tmpdir(), 'belay-certificate-'));
  try {
    const config = join(scratch, 'openssl.cnf');
    const sections = ['[req]', 'distinguished_name=name', '[name]', '[wanted]', 'subjectKeyIdentifier=hash'];
    writeFileSync(config, [...sections, ...extensions, ''].join('\n'));
    const request = openssl(['req', '-new', '-config', config, '-key', keyFile, '-subj', `/CN=${name}`]);
    const terms = ['-days', `${days}`, '-set_serial', `0x${randomBytes(16).toString('hex')}`, '-sha256'];
    return openssl(['x509', '-req', ...signer, ...terms, '-extfile', config, '-extensions', 'wanted'], request);
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

function openssl(args: string[], input = ''): string {
  const { error, status, stdout, stderr } = spawnSync('openssl', args, { input, encoding: 'utf8' });
  if (status === 0) return stdout;
  if (status === null) {
    const cause = error?.message ?? 'it was killed';
    throw new Failure(
      'openssl_missing',
      `Certificates are made by openssl, which cannot be run (${cause}). Install it.`,
    );
  }
  throw new Failure('openssl_failed', `openssl could not make a certificate. It said: ${stderr.trim()}`);
}
