import { readFile } from 'node:fs/promises';
import { constants, gunzipSync } from 'node:zlib';
import { loadAgent, type AdapterName } from '#agents/registry';
import { findConfigFile } from '#config/config-file';
import { CHOICES } from '#domain/question';
import { displayLine, displayText } from '#domain/redaction/display';
import { describeError } from '#platform/errors';
import { Failure } from '#platform/failure';
import { parseCast, play, type Cast, type Detection, type Playback } from '#terminal';
import { COMPRESSED_SUFFIX } from '#terminal/recording/segment';
import type { Settings } from '../../client/settings.js';
import { paint, printJson, printLine } from '../../output/print.js';
import { printTable } from '../../output/table.js';

const SUBJECT_CHARS = 80;
const SCREEN_CHARS = 100_000;

export async function detect(settings: Settings, files: string[], flags: { adapter: AdapterName; explain?: true }) {
  const { adapter, explain = false } = flags;
  const config = findConfigFile(settings.config, process.env);
  const patterns = config ? (await import('#config/read-config')).readConfig(config.text, config.path).patterns : [];
  const { screen } = await loadAgent(adapter);
  for (const file of files) {
    const playback = play(await readCast(file), screen, { patterns });
    if (settings.json) {
      for (const detection of playback.detections) printJson(asJson(file, detection, explain));
      continue;
    }
    const count = playback.detections.length;
    printLine(paint('bold', `${displayLine(file, 1000)}: ${count || 'no'} ${count === 1 ? 'prompt' : 'prompts'}`));
    if (explain) printExplained(playback);
    else if (count > 0) await printDetections(playback.detections);
  }
}

async function readCast(file: string): Promise<Cast> {
  try {
    const bytes = await readFile(file);
    const isCompressed = file.toLowerCase().endsWith(COMPRESSED_SUFFIX);
    return parseCast((isCompressed ? gunzipSync(bytes, { finishFlush: constants.Z_SYNC_FLUSH }) : bytes).toString());
  } catch (error) {
    throw new Failure(
      'usage',
      `${file} cannot be played: ${describeError(error)}. Give a recording as asciinema writes it.`,
    );
  }
}

const seconds = (ms: number) => Math.round(ms) / 1000;

function asJson(file: string, { atMs, goneAtMs, question, keys, rule, screen }: Detection, explain: boolean): object {
  const { kind, summary, subject, exact, choices, toolCall } = question;
  return {
    file,
    at: seconds(atMs),
    goneAt: goneAtMs === null ? null : seconds(goneAtMs),
    ...{ kind, summary, subject, exact, toolCall },
    decisions: choices,
    keys: { allow: keys.allow ?? null, deny: keys.deny ?? null },
    ...(explain && { rule, screen }),
  };
}

function keysInWords({ keys }: Detection): string {
  const known = CHOICES.filter((choice) => keys[choice] !== undefined);
  return known.map((choice) => `${choice} ${JSON.stringify(keys[choice])}`).join(', ') || 'none';
}

async function printDetections(detections: readonly Detection[]): Promise<void> {
  await printTable(detections, {
    AT: ({ atMs }) => seconds(atMs).toFixed(2),
    GONE: ({ goneAtMs }) => (goneAtMs === null ? '-' : seconds(goneAtMs).toFixed(2)),
    KIND: ({ question }) => question.kind,
    EXACT: ({ question }) => (question.exact ? 'yes' : 'no'),
    KEYS: keysInWords,
    SUBJECT: ({ question }) => displayLine(question.subject ?? question.summary, SUBJECT_CHARS),
  });
}

function printExplained({ detections, typedAt, lastScreen }: Playback): void {
  const moments = [
    ...detections.map((detection) => ({ ...detection, says: explained(detection) })),
    ...typedAt.map((moment) => ({ ...moment, says: 'keys were typed here, with no prompt open.' })),
  ];
  for (const { atMs, says, screen } of moments.sort((one, other) => one.atMs - other.atMs)) {
    printScreen(`At ${seconds(atMs).toFixed(2)} s: ${says}`, screen);
  }
  printScreen('At the end:', lastScreen);
}

function explained(detection: Detection): string {
  const { kind, subject, summary, exact } = detection.question;
  return [
    `${kind}, by the rule "${displayLine(detection.rule, SUBJECT_CHARS)}".`,
    `  Subject: ${displayLine(subject ?? summary, SCREEN_CHARS)}`,
    exact
      ? '  Exact: it stands whole on the screen.'
      : '  Not exact: a recording does not prove it whole, so the policy would not allow it on that alone.',
    `  Keys: ${keysInWords(detection)}`,
  ].join('\n');
}

function printScreen(heading: string, screen: string): void {
  printLine(`\n${heading}`);
  printLine(paint('dim', displayText(screen, SCREEN_CHARS).replace(/^/gm, '  | ')));
}
