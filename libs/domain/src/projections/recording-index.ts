import type { Envelope } from '../run/model/envelope.js';
import type { Recording, RecordingSegment } from '../run/model/events.js';
import type { Projection } from './projection.js';

/** What the journal says of one recording. */
export interface IndexedRecording {
  readonly recording: Recording;
  /** The last event about it. */
  readonly seq: number;
  /** In order. A recording that never had a second one lists none. */
  readonly segments: RecordingSegment[];
  /** Only a finished recording has these. */
  readonly sha256?: string;
  readonly bytes?: number;
  /** Why it stops before its process did. */
  readonly cut?: 'capped' | 'failed';
}

/** A run's recordings, one for each process. */
export class RecordingIndex implements Projection {
  private readonly byProcess = new Map<string, IndexedRecording>();
  /** A recording can fail before its process is reported to have started. */
  private readonly failed = new Set<string>();

  get all(): IndexedRecording[] {
    return [...this.byProcess].map(([key, indexed]) =>
      this.failed.has(key) ? { ...indexed, cut: 'failed' } : indexed,
    );
  }

  of(recording: Recording | null): IndexedRecording | undefined {
    return this.all.find((indexed) => indexed.recording.name === recording?.name);
  }

  handle({ type, data, seq }: Envelope): void {
    if (
      type !== 'ProcessStarted' &&
      type !== 'RecordingFinished' &&
      type !== 'RecordingFailed' &&
      type !== 'RecordingSegmentClosed'
    )
      return;
    const key = `${data.process} ${data.agentId}`;
    const known = this.byProcess.get(key);
    if (type === 'RecordingFailed') this.failed.add(key);
    if (type === 'ProcessStarted' && data.recording)
      this.byProcess.set(key, { recording: data.recording, seq, segments: [] });
    if (type === 'RecordingSegmentClosed' && known) {
      known.segments.push(data.segment);
      this.byProcess.set(key, { ...known, seq });
    }
    if (type === 'RecordingFinished' && known)
      this.byProcess.set(key, {
        ...known,
        seq,
        sha256: data.sha256,
        bytes: data.bytes,
        ...(data.truncated && { cut: 'capped' }),
      });
  }
}
