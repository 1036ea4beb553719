import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Stream } from '#domain/launch';
import { ignoringErrors } from '#platform/errors';
import { makeNamedPipe } from './libc.js';
import { OutputPipe } from './output-pipe.js';
import { StdinPipe } from './stdin-pipe.js';

const REDIRECT = 'exec <"$1" >"$2" 2>"$3"; shift 3; exec "$@"';

/** Pipes for a program's standard streams. They are named, because a program on a new terminal inherits no others. */
export class NamedPipes {
  readonly stdin: StdinPipe | undefined;
  readonly outputs: Readonly<Record<Stream, OutputPipe>>;
  private readonly folder: string;
  private readonly paths: readonly string[];

  constructor(parent: string, hasStdin: boolean, data: (stream: Stream, bytes: Buffer) => void) {
    mkdirSync(parent, { recursive: true, mode: 0o700 });
    this.folder = mkdtempSync(resolve(parent, 'pipes-'));
    const make = (name: string) => makeNamedPipe(join(this.folder, name));
    const [stdin, stdout, stderr] = [hasStdin ? make('stdin') : '/dev/null', make('stdout'), make('stderr')];
    this.paths = [stdin, stdout, stderr];
    this.stdin = hasStdin ? new StdinPipe(stdin) : undefined;
    this.outputs = {
      stdout: new OutputPipe(stdout, (bytes) => data('stdout', bytes)),
      stderr: new OutputPipe(stderr, (bytes) => data('stderr', bytes)),
    };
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
