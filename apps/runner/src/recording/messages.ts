import type { TerminalSize } from '#domain/launch';
import type { FinishedRecording, Recording, RecordingSegment } from '#domain/run/model/events';
import type { RecordingProgress } from '../ports/runner-ports.js';

// What the runner's thread and the recording thread tell each other.

export interface RecordingPlan extends Recording {
  readonly folder: string;
  readonly title: string;
  readonly size: TerminalSize;
  /** The caps before and after compression. */
  readonly textBytesMax: number;
  readonly storedBytesMax: number;
  /** How far an earlier runner is known to have got. */
  readonly resumedAt?: RecordingProgress | undefined;
}

/** `length` is how many of the batch's bytes were printed then. */
export type Entry = { readonly atMs: number } & ({ length: number } | { size: TerminalSize } | { prompt: true });

export interface Batch {
  /** With the first batch. */
  readonly plan?: RecordingPlan | undefined;
  /** With the first batch, and whenever they have changed. */
  readonly secrets?: readonly string[] | undefined;
  readonly entries: readonly Entry[];
  readonly bytes: Uint8Array<ArrayBuffer>;
  /** What follows: more output at once, a pause, or nothing. */
  readonly next: 'more' | 'pause' | 'end';
}

export type Progress =
  /** `taken` is how many more of the batches' bytes have been dealt with. */
  | { readonly written: RecordingProgress; readonly taken: number }
  | { readonly segment: RecordingSegment }
  | { readonly capped: true }
  | { readonly finished: FinishedRecording }
  | { readonly failed: string };

export type Addressed<Message> = readonly [recording: number, message: Message];
