import { plainKeys } from '#domain/run/model/plain-keys';

const FOCUS = String.raw`[IO]`;
const REPLY = String.raw`\??[\d;]+(?:[Rnt]|\$y)|[?>][\d;]*[cmuS]`;
/** These begin as a report does only so far as to tell them from a key with Alt. */
const TEXT = String.raw`(?:\]\d+;|P[>!01]|_G)[ -~]*`;
const KEY_EVENT = String.raw`[\d:;]+[A-HPQSu~]`;
const CANDIDATE = new RegExp(String.raw`\x1b(?:\[(?:${FOCUS}|${REPLY}|(${KEY_EVENT}))|${TEXT}(?:\x07|\x1b\\))`, 'g');
const UNFINISHED = new RegExp(String.raw`\x1b(?:\[[0-?]*\$?|\]\d*|[P_]|${TEXT}\x1b?)?$`);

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
