import { plainKeys } from '#domain/run/model/plain-keys';

const FOCUS = String.raw`[IO]`;
/** No key has a private marker or an intermediate byte. Only rxvt's end in `$`, and a mouse's marker is `<`. */
const REPLY = String.raw`[\d;]+(?:[Rntx]|\$y)|[?>=][0-?]*[ -/]*[@-~]|[\d;]*[ -#%-/]+[@-~]`;
/** A program can have a terminal say text of its own choosing, such as a title, which must never pass for typing. */
const TEXT = String.raw`[\]PX^_][^\x00-\x1f\x7f]*`;
const KEY_EVENT = String.raw`[\d:;]+[A-HPQSu~]`;
const CANDIDATE = new RegExp(String.raw`\x1b(?:\[(?:${FOCUS}|${REPLY}|(${KEY_EVENT}))|${TEXT}(?:\x07|\x1b\\))`, 'g');
const UNFINISHED = new RegExp(String.raw`\x1b(?:\[[0-?]*[ -/]*|${TEXT}\x1b?)?$`);

/** Parts what a person typed from what their terminal said by itself: replies, changes of focus, and keys let go. */
export function splitReports(input: string): { keys: string; reports: string[] } {
  const reports: string[] = [];
  const keys = input.replace(CANDIDATE, (sequence, keyEvent?: string) => {
    if (keyEvent && plainKeys(sequence) !== '') return sequence;
    reports.push(sequence);
    return '';
  });
  return { keys, reports };
}

/** Where a sequence begins that the input ends in the middle of, or else the input's length. */
export function unfinishedFrom(input: string): number {
  return UNFINISHED.exec(input)?.index ?? input.length;
}
