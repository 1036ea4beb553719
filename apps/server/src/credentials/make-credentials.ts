import { systemEntropy } from '#platform/system';
import { authorityCertificate, issue, newTlsKey } from './authority.js';
import { CredentialsFolder } from './credentials-folder.js';
import { type Additions, extend, hostOf, type Installation, nodeName } from './installation.js';
import { nodeVariables, urlOf, usersFile } from './nats-files.js';
import { Failure } from '#platform/failure';
import { printJson } from '../../../cli/src/output/print.js';
import { newSealKey, privateSealKeyIn, publicHalfOf } from '#archive/seal-key';
import { readSecretFile } from '#platform/secret-file';
import type { Settings } from '../../../cli/src/client/settings.js';

const [CA, CA_KEY] = ['ca.pem', 'authority/ca.key'];
const [SEAL_KEY, SEAL_PUB] = ['supervisor/seal.key', 'gateway/seal.pub'];
const GATEWAY_CERTIFICATE = 'gateway/cert.pem';

/** Makes whatever is missing from the folder, so it can be run again to add, to renew or after a failure. */
export function makeCredentials(
  { json }: Settings,
  out: string,
  additions: Additions,
  sealKeyFile: string | undefined,
): void {
  const folder = new CredentialsFolder(out);
  const known = folder.installation();
  const installation = extend(known, additions);
  refuseLostKeys(folder);
  const adopted = sealKeyFile === undefined ? undefined : adopt(sealKeyFile, folder);
  if (installation.gatewayHosts.length > known.gatewayHosts.length && folder.has(GATEWAY_CERTIFICATE)) {
    throw new Failure(
      'usage',
      `${folder.file(GATEWAY_CERTIFICATE)} is for ${known.gatewayHosts.join(', ')}. Remove it to have one made with more names.`,
    );
  }
  folder.record(installation);
  makeCertificates(folder, installation);
  const sealKey = folder.keep(SEAL_KEY, () => adopted ?? newSealKey());
  folder.keep(SEAL_PUB, () => publicHalfOf(sealKey));
  folder.keep('gateway/token', () => `${systemEntropy.token(48)}\n`);
  for (const index of installation.nodes.keys()) {
    folder.derive(`${nodeName(index)}/users.conf`, usersFile(installation));
    folder.derive(`${nodeName(index)}/node.env`, nodeVariables(installation, index));
  }
  for (const user of Object.keys(installation.passwords))
    folder.derive(`${user}/nats.url`, urlOf(installation, user, folder.file(CA)));

  if (json) for (const written of folder.written) printJson(written);
  else process.stdout.write(summary(folder, installation));
}

function adopt(file: string, folder: CredentialsFolder): string {
  const key = `${readSecretFile('--seal-key', file)}\n`;
  if (!privateSealKeyIn(key, file).equals(privateSealKeyIn(folder.read(SEAL_KEY) ?? key, folder.file(SEAL_KEY))))
    throw new Failure('usage', `${folder.file(SEAL_KEY)} is another key, and is never replaced. Name a new folder.`);
  return key;
}

/** A new key would not match what was signed with the old one. */
function refuseLostKeys(folder: CredentialsFolder): void {
  for (const [key, half] of [[CA_KEY, CA] as const, [SEAL_KEY, SEAL_PUB] as const]) {
    if (folder.has(half) && !folder.has(key))
      throw new Failure('credentials_damaged', `${folder.file(key)} is missing. Restore it from a backup.`);
  }
}

function makeCertificates(folder: CredentialsFolder, { nodes, gatewayHosts }: Installation): void {
  const authority = { certificateFile: folder.file(CA), keyFile: folder.file(CA_KEY) };
  folder.keep(CA_KEY, newTlsKey);
  const ca = folder.keep(CA, () => authorityCertificate(authority.keyFile), 0o644);
  const certify = (name: string, hosts: readonly string[], isNode: boolean) => {
    const [key, certificate] = [`${name}/key.pem`, `${name}/cert.pem`];
    if (!folder.has(certificate)) folder.keep(key, newTlsKey);
    folder.keep(certificate, () => issue(authority, { name, hosts, isNode, keyFile: folder.file(key) }));
  };
  for (const [index, node] of nodes.entries()) {
    certify(nodeName(index), [hostOf(node)], true);
    folder.derive(`${nodeName(index)}/ca.pem`, ca);
  }
  if (gatewayHosts.length > 0) certify('gateway', gatewayHosts, false);
}

function summary({ path, written }: CredentialsFolder, { nodes, runners }: Installation): string {
  return [
    ...written.map(({ change, file }) => `${change}  ${file}`),
    written.length === 0 ? `Nothing was missing from ${path}.` : `These are in ${path}.`,
    `NATS: ${nodes.map((node, index) => `${nodeName(index)} at ${node}`).join(', ')}. Runners: ${runners.join(', ') || 'none'}.`,
    '',
  ].join('\n');
}
