import { newSealKey, privateSealKeyIn, publicHalfOf } from '#archive/seal-key';
import { Failure } from '#platform/failure';
import { readSecretFile } from '#platform/secret-file';
import { systemEntropy } from '#platform/system';
import { authorityCertificate, issue, newTlsKey } from './authority.js';
import { CredentialsFolder } from './credentials-folder.js';
import { type Additions, extend, hostOf, type Installation, nodeName } from './installation.js';
import { nodeVariables, urlOf, usersFile } from './nats-files.js';

const [CA, CA_KEY] = ['ca.pem', 'authority/ca.key'];
const [SEAL_KEY, SEAL_PUB] = ['supervisor/seal.key', 'gateway/seal.pub'];
const GATEWAY_CERTIFICATE = 'gateway/cert.pem';

/** Makes whatever is missing from the folder, so it can be run again to add, to renew or after a failure. */
export function makeCredentials(out: string, additions: Additions, sealKeyFile: string | undefined) {
  const folder = new CredentialsFolder(out);
  const known = folder.readInstallation();
  const installation = extend(known, additions);
  refuseLostKeys(folder);
  const givenSealKey = sealKeyFile === undefined ? undefined : readSealKey(sealKeyFile, folder);
  if (installation.gatewayHosts.length > known.gatewayHosts.length && folder.has(GATEWAY_CERTIFICATE)) {
    throw new Failure(
      'usage',
      `${folder.file(GATEWAY_CERTIFICATE)} is for ${known.gatewayHosts.join(', ')}. Remove it to have one made with more names.`,
    );
  }
  folder.saveInstallation(installation);
  makeCertificates(folder, installation);
  const sealKey = folder.createOnce(SEAL_KEY, () => givenSealKey ?? newSealKey());
  folder.createOnce(SEAL_PUB, () => publicHalfOf(sealKey));
  folder.createOnce('gateway/token', () => `${systemEntropy.token(48)}\n`);
  for (const index of installation.nodes.keys()) {
    folder.writeIfChanged(`${nodeName(index)}/users.conf`, usersFile(installation));
    folder.writeIfChanged(`${nodeName(index)}/node.env`, nodeVariables(installation, index));
  }
  for (const user of Object.keys(installation.passwords))
    folder.writeIfChanged(`${user}/nats.url`, urlOf(installation, user, folder.file(CA)));

  const nodes = installation.nodes.map((address, index) => ({ name: nodeName(index), address }));
  return { path: folder.path, written: folder.written, nodes, runners: installation.runners };
}

function readSealKey(file: string, folder: CredentialsFolder): string {
  const key = `${readSecretFile('--seal-key', file)}\n`;
  if (!privateSealKeyIn(key, file).equals(privateSealKeyIn(folder.read(SEAL_KEY) ?? key, folder.file(SEAL_KEY))))
    throw new Failure(
      'usage',
      `${folder.file(SEAL_KEY)} is another key than --seal-key, and is never replaced. Name a new folder.`,
    );
  return key;
}

/** A new key would not match what was signed with the old one. */
function refuseLostKeys(folder: CredentialsFolder): void {
  for (const [key, publicFile] of [[CA_KEY, CA] as const, [SEAL_KEY, SEAL_PUB] as const]) {
    if (folder.has(publicFile) && !folder.has(key))
      throw new Failure('credentials_damaged', `${folder.file(key)} is missing. Restore it from a backup.`);
  }
}

function makeCertificates(folder: CredentialsFolder, { nodes, gatewayHosts }: Installation): void {
  const authority = { certificateFile: folder.file(CA), keyFile: folder.file(CA_KEY) };
  folder.createOnce(CA_KEY, newTlsKey);
  const ca = folder.createOnce(CA, () => authorityCertificate(authority.keyFile), 0o644);
  const certify = (name: string, hosts: readonly string[], isNode: boolean) => {
    const [key, certificate] = [`${name}/key.pem`, `${name}/cert.pem`];
    if (!folder.has(certificate)) folder.createOnce(key, newTlsKey);
    folder.createOnce(certificate, () => issue(authority, { name, hosts, isNode, keyFile: folder.file(key) }));
  };
  for (const [index, node] of nodes.entries()) {
    certify(nodeName(index), [hostOf(node)], true);
    folder.writeIfChanged(`${nodeName(index)}/ca.pem`, ca);
  }
  if (gatewayHosts.length > 0) certify('gateway', gatewayHosts, false);
}
