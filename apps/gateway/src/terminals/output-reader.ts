import type { AttachMessage } from '#contracts/api/socket';
import type { Output, OutputRequest, RunnerApi, TerminalReader } from '#contracts/messages/runner';
import { type Actor, mayAct } from '#domain/actor';
import { Refusal } from '#domain/refusals';
import type { Log } from '#platform/log';
import { logFailure } from '#platform/retry';

type Position = Pick<OutputRequest, 'from' | 'knownExit' | 'renewOnly' | 'more'>;

/** Reads an agent's output from its runner for one connection, and tells the runner about that connection's terminal. */
export class OutputReader {
  /** Undefined for one who may not type, for a stream, and with a runner of release 0.1.0, which refuses the field. */
  private reader: TerminalReader | undefined;
  private wakes = true;

  constructor(
    private readonly attach: AttachMessage,
    actor: Actor,
    private readonly runner: Pick<RunnerApi, 'output'>,
    private readonly log: Log,
  ) {
    const direct = attach.direct ? (attach.hold ? 'holder' : 'launcher') : undefined;
    if (mayAct(actor) && !attach.stream) this.reader = { connection: actor.connection, direct };
  }

  /** The first read continues a suspended agent. */
  async read(position: Position): Promise<Output> {
    try {
      const output = await this.request(position, this.wakes ? { wakes: true } : {});
      this.wakes = output.suspended === true && !this.attach.suspends;
      return output;
    } catch (error) {
      if (!this.reader || Refusal.from(error)?.code !== 'request_invalid') throw error;
      this.reader = undefined;
      return this.read(position);
    }
  }

  async tell(news: Pick<TerminalReader, 'reports' | 'leaves'>): Promise<void> {
    if (!this.reader?.direct) return;
    const nowhere = { from: null, knownExit: 0, renewOnly: true };
    await this.request(nowhere, news).catch(logFailure(this.log, 'Telling the runner of a terminal'));
  }

  private request(position: Position, news: Partial<TerminalReader>): Promise<Output> {
    const { runId, agentId, stream, follower = false } = this.attach;
    const reader = this.reader && { reader: { ...this.reader, ...news } };
    return this.runner.output({ runId, agentId, follower, ...position, ...(stream && { stream }), ...reader });
  }
}
