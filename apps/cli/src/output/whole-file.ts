import { createWriteStream, fstatSync, lstatSync, readlinkSync, realpathSync, type Stats, statSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { describeError, ignoringErrors } from '#platform/errors';
import { Failure } from '#platform/failure';
import { printResult, printNotice, streamOut } from './print.js';

const LINKS_MAX = 40;

type Pieces = AsyncIterable<string> | Iterable<string>;

/** What a command reads from, and so must not write over. */
export interface ProtectedPaths {
  readonly source: string;
  readonly dataFolder: string;
}

export interface Target {
  readonly name: string;
  /** False for stdout, a device or a pipe. */
  readonly isFile: boolean;
}

/**
 * Writes a private file whole or not at all, so that a failure leaves what was there before. A link, a device or a
 * pipe is written through instead, and `-` is stdout.
 */
export async function writeWhole(file: string, pieces: Pieces, read: ProtectedPaths): Promise<Target> {
  // An error in examining a path is ignored, since writing to it then fails and names the cause.
  const found = file === '-' ? undefined : ignoringErrors(() => statSync(file));
  if (file !== '-') refuseIfProtected(file, read);
  if (file === '-' || isSame(found, fstatSync(process.stdout.fd))) {
    for await (const piece of pieces) await streamOut(piece);
    return { name: 'stdout', isFile: false };
  }
  const isFile = found?.isFile() ?? true;
  const replaces = ignoringErrors(() => lstatSync(file))?.isFile() ?? true;
  const draft = replaces ? `${file}.${process.pid}.part` : file;
  try {
    await pipeline(pieces, createWriteStream(draft, { mode: 0o600, flush: isFile }));
    if (replaces) await rename(draft, file);
    return { name: file, isFile };
  } catch (error) {
    // The error of the write is the one to report, even if its draft cannot be removed either.
    if (replaces) await rm(draft, { force: true }).catch(() => undefined);
    if (!(error instanceof Error && 'syscall' in error)) throw error;
    throw cannotWrite(file, describeError(error).split(',')[0] ?? '');
  }
}

/** The result goes to stdout only if the content went to a file, so that the two are never mixed. */
export function reportWritten({ isFile }: Target, json: boolean, result: object, inWords: string): void {
  if (isFile) printResult(json, result, inWords);
  else printNotice(inWords);
}

export function refuseIfProtected(file: string, { source, dataFolder }: ProtectedPaths): void {
  const [found, sourceFound] = [file, source].map((path) => ignoringErrors(() => statSync(path)));
  if (isSame(found, sourceFound)) throw cannotWrite(file, 'the run is read from it');
  if (destinationOf(file).startsWith(join(destinationOf(dataFolder), sep)))
    throw cannotWrite(file, 'it is inside the data folder');
}

/** Where a write to a path would land, even through a link to a file that is not there yet. */
function destinationOf(path: string, links = 0): string {
  const folder = ignoringErrors(() => realpathSync.native(dirname(path))) ?? resolve(dirname(path));
  const leadsTo = links < LINKS_MAX ? ignoringErrors(() => readlinkSync(path)) : undefined;
  return leadsTo === undefined ? join(folder, basename(path)) : destinationOf(resolve(folder, leadsTo), links + 1);
}

function isSame(one: Stats | undefined, other: Stats | undefined): boolean {
  return one !== undefined && one.dev === other?.dev && one.ino === other.ino;
}

function cannotWrite(file: string, why: string): Failure {
  return new Failure('cannot_write', `${file} cannot be written (${why}). Choose another place.`);
}
