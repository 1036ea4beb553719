import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Stream } from '#domain/launch';
import { ignoringErrors } from '#platform/errors';
import { Notes } from '#platform/notes';
import type { Kept } from './kept-terminal.js';
import { makeNamedPipe } from './libc.js';
import { OutputPipe } from './output-pipe.js';
import { StdinPipe } from './stdin-pipe.js';

const NO_STDIN = '/dev/null';
const REDIRECT = 'exec <"$1" >"$2" 2>"$3"; shift 3; exec "$@"';

/** Pipes for a program's standard streams. They are named, because a program on a new terminal inherits no others. */
export class NamedPipes {
  readonly stdin: StdinPipe | undefined;
  readonly outputs: Readonly<Record<Stream, OutputPipe>>;
  private readonly folder: string;
  private readonly paths: readonly [string, string, string];

  constructor(parent: string, hasStdin: boolean, data: (stream: Stream, bytes: Buffer) => void, kept?: Kept) {
    const notes = kept?.notes.at('pipes') ?? Notes.NONE;
    mkdirSync(parent, { recursive: true, mode: 0o700 });
    this.folder = notes.once('folder', () => mkdtempSync(resolve(parent, 'pipes-')));
    const make = (name: string) => makeNamedPipe(join(this.folder, name));
    this.paths = notes.once(
      'paths',
      () => [hasStdin ? make('stdin') : NO_STDIN, make('stdout'), make('stderr')] as const,
    );
    const [stdin, stdout, stderr] = this.paths;
    this.stdin = stdin === NO_STDIN ? undefined : new StdinPipe(stdin, notes.at('stdin'));
    const output = (stream: Stream, path: string) =>
      new OutputPipe(path, (bytes) => data(stream, bytes), notes.at(stream), kept?.output?.intake(`${stream}Pipe`));
    this.outputs = { stdout: output('stdout', stdout), stderr: output('stderr', stderr) };
  }

  /** A command that connects these pipes and then becomes the program, which so keeps its pid and its exit status. */
  around(argv: readonly string[]): string[] {
    return ['/bin/sh', '-c', REDIRECT, 'sh', ...this.paths, ...argv];
  }

  /** Hands on the last output first. */
  close(): void {
    this.stdin?.dispose();
    for (const output of Object.values(this.outputs)) output.close();
    ignoringErrors(() => rmSync(this.folder, { recursive: true, force: true }));
  }
}
