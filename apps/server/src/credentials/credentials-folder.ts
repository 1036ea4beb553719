import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { describeError } from '#platform/errors';
import { Failure } from '#platform/failure';
import { replaceFile } from '#platform/replace-file';
import { type Installation, installationRecord, NO_INSTALLATION } from './installation.js';

const RECORD = 'authority/installation.json';

export interface Written {
  readonly file: string;
  readonly change: 'created' | 'updated';
}

/** An installation's credentials. Anyone may read the CA certificate at its top; each subfolder is private to one user. */
export class CredentialsFolder {
  readonly path: string;
  readonly written: Written[] = [];

  constructor(path: string) {
    this.path = resolve(path);
  }

  file(name: string): string {
    return join(this.path, name);
  }

  has(name: string): boolean {
    return existsSync(this.file(name));
  }

  read(name: string): string | undefined {
    return this.has(name) ? readFileSync(this.file(name), 'utf8') : undefined;
  }

  readInstallation(): Installation {
    if (!this.has(RECORD)) {
      if (!this.has('') || readdirSync(this.path).length === 0) return NO_INSTALLATION;
      throw new Failure(
        'usage',
        `${this.path} is not empty and has no ${RECORD}. Add to credentials where they were first made, or name a new folder.`,
      );
    }
    try {
      return installationRecord.parse(JSON.parse(readFileSync(this.file(RECORD), 'utf8')));
    } catch (error) {
      const cause = describeError(error).slice(0, 80);
      throw new Failure(
        'credentials_damaged',
        `${this.file(RECORD)} cannot be read (${cause}). Restore it from a backup.`,
      );
    }
  }

  saveInstallation(installation: Installation): void {
    if (mkdirSync(this.path, { recursive: true }) !== undefined) chmodSync(this.path, 0o755);
    this.writeIfChanged(RECORD, `${JSON.stringify(installation, null, 2)}\n`);
  }

  /** A key, a token or a certificate: made once, and never replaced. */
  createOnce(name: string, make: () => string, mode = 0o600): string {
    if (!this.has(name)) this.write(name, make(), mode);
    return readFileSync(this.file(name), 'utf8');
  }

  /** For a file that can be made again from the installation's record, so that replacing it loses nothing. */
  writeIfChanged(name: string, text: string): void {
    if (this.read(name) !== text) this.write(name, text, 0o600);
  }

  private write(name: string, text: string, mode: number): void {
    const file = this.file(name);
    const change = this.has(name) ? 'updated' : 'created';
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    replaceFile(file, text, mode);
    this.written.push({ file: name, change });
  }
}
