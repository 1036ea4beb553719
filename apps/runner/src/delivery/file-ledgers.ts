import { appendFileSync, closeSync, existsSync, mkdirSync, openSync, readFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { errorCode, parseJson } from '#platform/errors';
import type { LastSeen } from '#contracts/messages/runner';
import { seqOfDelivery } from '#domain/ids';
import type { Entropy } from '#domain/clock';
import type { LedgerEntry, LedgerIdentity } from '#domain/run/model/ledger';
import type { Ledger, Ledgers } from '../ports/runner-ports.js';
import { endOrphan, processIdentity } from '../pty/orphans.js';

type Head = NonNullable<LastSeen['head']>;
type Line =
  | { readonly ledgerId: string }
  | { readonly head: Head }
  | { readonly process: string; readonly boot: string }
  | LedgerEntry;

/** One append-only file per run. Every line begins with its line break, so a torn line cannot swallow the next. */
export class FileLedgers implements Ledgers {
  private readonly boot: string;

  constructor(
    private readonly folder: string,
    private readonly entropy: Entropy,
  ) {
    // Without a boot id each runner makes up its own, so a missing entry in an earlier runner's ledger proves nothing.
    const bootFile = '/proc/sys/kernel/random/boot_id';
    this.boot = existsSync(bootFile) ? readFileSync(bootFile, 'utf8').trim() : entropy.uuid();
  }

  open(runId: string, earlier?: LedgerIdentity): Ledger {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    let fd: number | undefined = openSync(this.fileOf(runId), 'a', 0o600);
    const close = () => {
      if (fd !== undefined) closeSync(fd);
      fd = undefined;
    };
    const note = (line: Line) => {
      try {
        if (fd !== undefined) appendFileSync(fd, `\n${JSON.stringify(line)}`);
        return fd !== undefined;
      } catch {
        return false;
      }
    };
    // A ledger that goes on is not begun again, so that one that was removed meanwhile proves nothing.
    const identity = earlier ?? { id: this.entropy.uuid(), boot: this.boot };
    if (!earlier && !note({ ledgerId: identity.id })) {
      close();
      throw new Error(`${this.fileOf(runId)} cannot be written. Is the disk full?`);
    }
    const noteProcess = (pid: number) => {
      const process = processIdentity(pid);
      if (process) note({ process, boot: this.boot });
    };
    return { identity, note, noteHead: (head) => void note({ head }), noteProcess, close };
  }

  async read(runId: string, deliveryId: string, ledgerId: string) {
    const entries: LedgerEntry[] = [];
    let begun = false;
    for await (const line of this.linesWith(runId, [`"${deliveryId}"`, `"${ledgerId}"`])) {
      if ('ledgerId' in line) begun = true;
      else if ('deliveryId' in line) entries.push(line);
    }
    return { entries, ...(begun && { identity: { id: ledgerId, boot: this.boot } }) };
  }

  async lastSeen(runId: string): Promise<LastSeen> {
    let head: Head | undefined;
    let deliverySeq = 0;
    for await (const line of this.linesWith(runId, ['{"head":', '{"deliveryId":'])) {
      if ('head' in line) head = line.head;
      else if ('deliveryId' in line) deliverySeq = Math.max(deliverySeq, seqOfDelivery(line.deliveryId));
    }
    return { head, deliverySeq };
  }

  async endOrphans(runId: string): Promise<void> {
    const ending: Promise<void>[] = [];
    for await (const line of this.linesWith(runId, ['"process"'])) {
      if ('process' in line && line.boot === this.boot) ending.push(endOrphan(line.process));
    }
    await Promise.all(ending);
  }

  private async *linesWith(runId: string, marks: readonly string[]): AsyncGenerator<Line> {
    const file = await open(this.fileOf(runId)).catch((error: unknown) => {
      if (errorCode(error) !== 'ENOENT') throw error;
    });
    for await (const text of file?.readLines() ?? []) {
      // A torn line is safe to skip: no write follows a torn attempt, and a torn finding leaves its attempt in place.
      const line = marks.some((mark) => text.includes(mark)) && parseJson(text);
      if (line) yield line as Line;
    }
  }

  private fileOf(runId: string): string {
    return join(this.folder, `${runId}.jsonl`);
  }
}
