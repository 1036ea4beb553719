import { readConfig } from '#config/read-config';
import type { LaunchBody } from '#contracts/api/http';
import { secretsIn } from '#domain/redaction/redactor';

/** The secrets that a job knows of: those in its environment, Belay's own token among them, and its config's. */
export function secretsOfJob({ config }: LaunchBody): string[] {
  const configured = config ? readConfig(config.text, config.path, { isLocal: false }).secrets : [];
  return [...secretsIn(process.env), ...configured];
}
