import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { describeError } from '#platform/errors';
import { Failure } from '#platform/failure';
import { type Installation, installationRecord, NO_INSTALLATION } from './installation.js';

const RECORD = 'authority/installation.json';

export interface Written {
  readonly file: string;
  readonly change: 'created' | 'updated';
}

/** Anyone may enter it for the authority's certificate. Each folder in it is private, and for one service. */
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

  installation(): Installation {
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

  record(installation: Installation): void {
    if (mkdirSync(this.path, { recursive: true }) !== undefined) chmodSync(this.path, 0o755);
    this.derive(RECORD, `${JSON.stringify(installation, null, 2)}\n`);
  }

  /** A key, a token or a certificate: made once, and never replaced. */
  keep(name: string, make: () => string, mode = 0o600): string {
    if (!this.has(name)) this.write(name, make(), mode);
    return readFileSync(this.file(name), 'utf8');
  }

  /** A file that follows from the record, and holds nothing that the record lacks. */
  derive(name: string, text: string): void {
    if (this.read(name) !== text) this.write(name, text, 0o600);
  }

  private write(name: string, text: string, mode: number): void {
    const file = this.file(name);
    const change = this.has(name) ? 'updated' : 'created';
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    writeFileSync(`${file}.new`, text, { mode, flush: true });
    chmodSync(`${file}.new`, mode);
    renameSync(`${file}.new`, file);
    this.written.push({ file: name, change });
  }
}
