import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Cancel } from '#domain/clock';
import { ignoringErrors } from '#platform/errors';
import type { JsonObject } from '../json.js';
import type { LaunchContext } from '../launch.js';
import { Transcripts } from '../transcript.js';
import type { Spent } from '../usage-listener.js';

const POLL_MS = 1000;
const FILES_MAX = 2048;
/** Telemetry that works calls in well within this time of the agent's first hook. */
const TELEMETRY_DUE_MS = 15_000;

export interface UsageFormat {
  /** Only a line that holds one of these is parsed. */
  readonly marks: readonly string[];
  /** `isOld` is true of a record from before this launch, as in a conversation that was resumed. */
  read(record: JsonObject, from: { readonly path: string; readonly isOld: boolean }): readonly Spent[];
  /** The folder in which the sub-agents of the conversation in a hook's payload have their transcripts. */
  readonly subagents?: (payload: JsonObject) => string | undefined;
  /** What is known only once all the files have been read to their ends. */
  readonly atExit?: () => readonly Spent[];
}

/** The agent's telemetry, where Belay has turned it on. Only one of the two sources ever counts for a launch. */
export interface Telemetry {
  /** False if it has called in. Otherwise nothing that it sends from now on is counted. */
  abandon(): boolean;
}

/**
 * Reads an agent's usage from its transcripts: once a second and at its exit, so that no hook waits for it. Under a
 * limit they are also read before each hook is answered, so that no call starts on tokens that are already spent.
 */
export class UsageFiles {
  private readonly files = new Map<string, Transcripts>();
  private readonly folders = new Set<string>();
  private readonly launchedAt: number;
  private cancelTimer: Cancel | undefined;

  constructor(
    private readonly context: LaunchContext,
    private readonly format: UsageFormat,
    private telemetry?: Telemetry,
  ) {
    this.launchedAt = context.notes.once('launchedAt', () => context.clock.now());
    // They are read from their starts again, and the meter knows each reply by its id.
    for (const path of context.notes.at('transcripts').names) this.add(path);
    context.onClose(() => {
      this.cancelTimer?.();
      if (this.isTheSource()) context.usage.spent([...this.read(), ...(format.atExit?.() ?? [])]);
    });
  }

  /** Call with every hook's payload, before it is acted on. */
  follow(payload: JsonObject): void {
    if (typeof payload.transcript_path !== 'string') return;
    this.add(payload.transcript_path);
    const folder = this.format.subagents?.(payload);
    if (folder && this.folders.size < FILES_MAX) this.folders.add(folder);
    this.cancelTimer ??= this.context.clock.after(this.telemetry ? TELEMETRY_DUE_MS : POLL_MS, () => this.poll());
    if (this.context.limited && !this.telemetry) this.context.usage.spent(this.read());
  }

  private isTheSource(): boolean {
    if (this.telemetry?.abandon()) this.telemetry = undefined;
    return !this.telemetry;
  }

  private poll(): void {
    if (!this.isTheSource()) return;
    this.context.usage.spent(this.read());
    this.cancelTimer = this.context.clock.after(POLL_MS, () => this.poll());
  }

  private add(path: string): void {
    if (!path.endsWith('.jsonl') || this.files.has(path) || this.files.size >= FILES_MAX) return;
    const file = new Transcripts(this.context.place, this.format.marks);
    file.follow(path);
    this.files.set(path, file);
    this.context.notes.at('transcripts').set(path, true);
  }

  private read(): Spent[] {
    const { place } = this.context;
    for (const folder of this.folders) {
      const names = ignoringErrors(() => place.readOwn(folder, (own) => readdirSync(own, { recursive: true })));
      for (const name of names ?? []) this.add(join(folder, String(name)));
    }
    const isOld = ({ timestamp }: JsonObject) => Date.parse(String(timestamp)) < this.launchedAt;
    return [...this.files].flatMap(([path, file]) =>
      file.newRecords().flatMap((record) => this.format.read(record, { path, isOld: isOld(record) })),
    );
  }
}
