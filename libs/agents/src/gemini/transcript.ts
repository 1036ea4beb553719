import { readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { ignoringErrors } from '#platform/errors';
import { listIn, objectIn, textIn, type JsonObject } from '../common/json.js';
import type { TurnReport } from '../common/callbacks/turns.js';
import type { AgentPlace } from '../common/place.js';
import { readTranscript, Transcripts } from '../common/transcript.js';

/** Any other call that was cancelled may have been interrupted as it ran. */
const REFUSED = /^(?:\[Operation Cancelled\] Reason: User denied execution|Tool execution (?:blocked|denied|for ))/;

/** A call that ended in an error or was cancelled. */
export interface StoppedCall {
  /** In the form that a hook would give it. */
  readonly payload: JsonObject;
  readonly at: number;
  readonly wasRefused: boolean;
}

/** Gemini has no hook for a call that it refuses or that a person refuses in its dialog, but its transcripts say so. */
export class StoppedCalls {
  private readonly transcripts: Transcripts;
  private latest: JsonObject = {};

  constructor(private readonly place: AgentPlace) {
    this.transcripts = new Transcripts(place);
  }

  /** Takes any hook's payload. */
  follow({ transcript_path, session_id, cwd }: JsonObject): void {
    this.latest = { transcript_path, session_id, cwd };
    this.transcripts.follow(transcript_path);
  }

  /** Gemini writes a record again whenever it changes, so a call may be given more than once. */
  read(): StoppedCall[] {
    this.followSubagents();
    return this.transcripts
      .newRecords()
      .flatMap(({ toolCalls }) => listIn(toolCalls).map(objectIn))
      .filter(({ status }) => status === 'cancelled' || status === 'error')
      .map(({ name, args, timestamp, result }) => {
        const { error } = objectIn(objectIn(objectIn(listIn(result)[0]).functionResponse).response);
        return {
          payload: { tool_name: name, tool_input: args, cwd: this.latest.cwd },
          at: Date.parse(textIn(timestamp) ?? ''),
          wasRefused: REFUSED.test(textIn(error) ?? ''),
        };
      });
  }

  private followSubagents(): void {
    const [main, session] = [textIn(this.latest.transcript_path), textIn(this.latest.session_id)];
    if (!main || !session) return;
    const folder = join(dirname(main), basename(session));
    const files = ignoringErrors(() => this.place.readOwn(folder, (own) => readdirSync(own)));
    for (const file of files ?? []) this.transcripts.follow(join(folder, file));
  }
}

/** `AfterAgent` also follows an error, and joins all of the turn's messages, so the ending is read from the transcript. */
export function geminiTurn(
  { hook_event_name: event, transcript_path: path }: JsonObject,
  place: AgentPlace,
): TurnReport {
  if (event !== 'AfterAgent') return 'unfinished';
  const last = readTranscript(place, path).findLast(
    ({ type }) => type === 'user' || type === 'gemini' || type === 'error',
  );
  return last?.type === 'gemini' ? { message: textIn(last.content) } : 'unfinished';
}
