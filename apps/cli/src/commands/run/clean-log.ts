import { Transform, type TransformCallback } from 'node:stream';
import { finished } from 'node:stream/promises';
import { StringDecoder } from 'node:string_decoder';
import { readConfig } from '#config/read-config';
import type { LaunchBody } from '#contracts/api/http';
import { DEFAULT_SIZE, type TerminalSize } from '#domain/launch';
import { Redactor, secretsIn } from '#domain/redaction/redactor';
import { TerminalRedactor } from '#domain/redaction/terminal-redactor';
import { Transcript } from '#terminal/transcript/transcript';

const TICK_MS = 200;

/** Takes an agent's terminal output, and writes it to a job's log as plain, redacted lines. */
export class CleanLog extends Transform {
  private readonly decoder = new StringDecoder();
  private readonly transcript = new Transcript(DEFAULT_SIZE);
  private readonly redactor: TerminalRedactor;
  private readonly ticker = setInterval(() => this.tick(), TICK_MS);
  private isQuiet = true;
  /** The program has paused in mid-line after a colon, as at `Password:`. */
  private isAsking = false;

  constructor(log: NodeJS.WriteStream, { config }: LaunchBody) {
    super();
    const configured = config ? readConfig(config.text, config.path, { isLocal: false }).secrets : [];
    // This process's environment is used, since the launch's lacks Belay's own token.
    const redactor = new Redactor([...secretsIn(process.env), ...configured]);
    this.redactor = new TerminalRedactor(() => redactor);
    this.pipe(log, { end: false });
    // Once its reader has gone the rest is dropped, so that the agent can still be ended.
    log.on('error', () => this.unpipe(log).resume());
  }

  resize(size: TerminalSize): void {
    this.transcript.resize(size);
  }

  /** Resolves once all that was held back has been written. */
  async close(): Promise<void> {
    clearInterval(this.ticker);
    await finished(this.end());
  }

  override _transform(bytes: Buffer, _encoding: string, done: TransformCallback): void {
    this.isQuiet = false;
    const lines = this.transcript.push(this.decoder.write(bytes), performance.now());
    // After an answer that was not echoed, the next line is not the value of `Password:`.
    if (this.isAsking && lines.startsWith('\n')) this.add(this.redactor.end());
    if (lines) this.isAsking = false;
    this.add(this.redactor.push(lines));
    done();
  }

  override _flush(done: TransformCallback): void {
    const rest = this.transcript.push(this.decoder.end(), performance.now()) + this.transcript.end();
    this.add(this.redactor.push(rest) + this.redactor.end());
    done();
  }

  private tick(): void {
    // While the log's reader is behind, silence does not mean that the program has paused.
    if (this.writableLength > 0) return;
    const lines = this.transcript.tick(performance.now());
    if (lines) this.isAsking = /:\s*$/.test(lines) && !lines.endsWith('\n');
    const settled = this.redactor.push(lines);
    this.add(this.isQuiet ? settled + this.redactor.flush() : settled);
    this.isQuiet = true;
  }

  private add(text: string): void {
    if (text) this.push(text);
  }
}
