import { hash } from 'node:crypto';
import { existsSync, mkdirSync, realpathSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { Inject, Injectable } from '@nestjs/common';
import type { Config } from '#config/config';
import { readTextFile, type TextFile } from '#config/config-file';
import { policySectionOf, withPolicySection } from '#config/policy-section';
import { readConfig } from '#config/read-config';
import type { PolicySource } from '#contracts/api/policy';
import { Refusal } from '#domain/refusals';
import { errorCode } from '#platform/errors';
import { replaceFile } from '#platform/replace-file';
import { GATEWAY_OPTIONS, type GatewayOptions } from '../shared/gateway-options.js';

/**
 * Reads and replaces the `policies` key of the server's config. No other key can be reached through it, since those
 * hold secrets and name programs to run, and a browser may do neither.
 */
@Injectable()
export class PolicyFile {
  constructor(@Inject(GATEWAY_OPTIONS) private readonly options: GatewayOptions) {}

  source(): PolicySource {
    return sourceOf(this.read());
  }

  /** The config as it would be with this policy. Throws if it would not load. */
  preview(section: string): Config {
    return drafted(this.read(), section).config;
  }

  save(section: string, version: string): { config: Config; source: PolicySource } {
    const before = this.read();
    if (sourceOf(before).version !== version) throw new Refusal('config_changed');
    const { config, file } = drafted(before, section);
    // Checking a large policy takes long enough for an editor to save meanwhile.
    if (this.read().text !== before.text) throw new Refusal('config_changed');
    write(file);
    return { config, source: sourceOf(file) };
  }

  private read(): TextFile {
    const path = this.options.configFile;
    return { path, text: readTextFile(path) ?? '' };
  }
}

function sourceOf(file: TextFile): PolicySource {
  const section = policySectionOf(file);
  return { path: file.path, ...section, version: hash('sha256', section.text) };
}

function drafted({ path, text: old }: TextFile, section: string): { config: Config; file: TextFile } {
  if (/[\0\uFFFD\p{Cs}]/u.test(section))
    throw new Refusal('config_invalid', 'The policy holds a character that is not text. Remove it.');
  const text = withPolicySection({ path, text: old }, section);
  return { config: readConfig(text, path, { isLocal: false }), file: { path, text } };
}

/** A config is often a link into a repository of settings, so the link and the file's mode are kept. */
function write({ path, text }: TextFile): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    if (existsSync(path)) replaceFile(realpathSync(path), text, statSync(path).mode & 0o777);
    else replaceFile(path, text, 0o600);
  } catch (error) {
    const cause = String(errorCode(error));
    throw new Refusal(
      'config_not_saved',
      `${path} cannot be written (${cause}), and is as it was. The server needs room, and the right to write in its folder.`,
    );
  }
}
