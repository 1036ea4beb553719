import { readFileSync } from 'node:fs';
import { createSecureContext } from 'node:tls';
import type { GatewaySettings } from '#config/gateway-settings';
import { describeError } from '#platform/errors';
import { Failure } from '#platform/failure';

/** Reads the certificate and key that the config names, and checks that they are a pair. */
export function readCertificate({ tls }: GatewaySettings): { cert: string; key: string } | undefined {
  if (!tls) return undefined;
  try {
    const read = (file: string) => new TextDecoder().decode(readFileSync(file));
    const pair = { cert: read(tls.cert), key: read(tls.key) };
    if (!pair.cert.trim() || !pair.key.trim()) throw new Error('a file is empty');
    createSecureContext(pair);
    return pair;
  } catch (error) {
    throw new Failure(
      'config_invalid',
      `gateway.tls cannot be used (${describeError(error)}). ${tls.cert} must hold a PEM certificate, and ${tls.key} its unencrypted key.`,
    );
  }
}
