import type { GatewaySettings, OidcSettings } from '#config/gateway-settings';
import { readSecretFile } from '#platform/secret-file';

/** Only the gateway reads the file, which the other services' users need not be able to. */
export function withClientSecret({ oidc }: GatewaySettings): OidcSettings | undefined {
  if (oidc?.clientSecretFile === undefined) return oidc;
  return { ...oidc, clientSecret: readSecretFile('gateway.oidc.client_secret_file', oidc.clientSecretFile) };
}
