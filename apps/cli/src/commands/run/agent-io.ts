import { Writable } from 'node:stream';
import type { LaunchBody } from '#contracts/api/http';
import type { ExitMessage } from '#contracts/api/socket';
import type { Gateway } from '../../client/gateway.js';
import { StdinSender } from '../../client/stdin-sender.js';
import { StreamSession } from '../../client/stream-session.js';
import { TerminalSession } from '../../client/terminal-session.js';
import { LateLog } from './late-log.js';

type Session = Pick<TerminalSession, 'run' | 'detach'>;

export interface OfAgent {
  readonly runId: string;
  readonly agentId: string;
}

/** How an agent is joined to this command's standard streams. */
export interface AgentIo extends Session {
  /** Our terminal shows the agent's, so a notice would garble it. */
  readonly showsTerminal: boolean;
  readonly sendsKeys: boolean;
  /** With `--once` and `--json`: the agent's last message, once `run` has resolved. */
  message(): string | null;
}

/** Whether stdout is kept for the agent's last message. */
function givesMessage(once: boolean | undefined, json: boolean): boolean {
  return once === true && (json || !process.stdout.isTTY);
}

/** Where an agent's terminal is shown. */
export function screenFor(once: boolean | undefined, json: boolean): NodeJS.WriteStream {
  return json || givesMessage(once, json) ? process.stderr : process.stdout;
}

/** With `--json`, stdout holds Belay's own lines alone, and all that the agent prints goes to stderr. */
export async function joinAgent(gateway: Gateway, agent: OfAgent, body: LaunchBody, json: boolean): Promise<AgentIo> {
  const { stdin, stdout, stderr } = process;
  const { pipes, once } = body;
  const logs: { close(): Promise<void> }[] = [];
  const logTo = async (output: NodeJS.WriteStream) => {
    if (output.isTTY) return output;
    const log = new (await import('./clean-log.js')).CleanLog(output, body);
    logs.push(log);
    return log;
  };
  const lateLogTo = (output: NodeJS.WriteStream) => {
    if (output.isTTY) return output;
    const log = new LateLog(output, body);
    logs.push(log);
    return log;
  };
  const pieces: Buffer[] = [];
  const gather = (bytes: Buffer, _: string, done: () => void) => {
    pieces.push(bytes);
    done();
  };
  const sessions: Session[] = [];
  // Piped input goes only to a headless agent. At any other it would be typed blindly at whatever is being asked.
  const sendsKeys = !pipes && stdin.isTTY;

  if (pipes) {
    const sender = pipes.stdin ? new StdinSender(stdin) : undefined;
    sessions.push(
      new StreamSession(gateway, { ...agent, stream: 'stdout', into: json ? lateLogTo(stderr) : stdout }),
      new StreamSession(gateway, { ...agent, stream: 'stderr', into: lateLogTo(stderr), stdin: sender }),
    );
  } else {
    const output = screenFor(once, json);
    const screen = sendsKeys ? output : await logTo(output);
    sessions.push(new TerminalSession(gateway, { attach: { ...agent, follower: true, from: 0 }, screen, sendsKeys }));
    const into = json ? new Writable({ write: gather }) : stdout;
    if (givesMessage(once, json)) sessions.push(new StreamSession(gateway, { ...agent, stream: 'stdout', into }));
  }

  const detach = () => sessions.forEach((session) => session.detach());
  return {
    showsTerminal: !pipes && logs.length === 0,
    sendsKeys,
    message: () => Buffer.concat(pieces).toString().trimEnd() || null,
    detach,
    run: () => runTogether(sessions, detach).finally(() => Promise.all(logs.map((log) => log.close()))),
  };
}

/** Each reads on to the agent's exit, unless one fails or is detached. */
async function runTogether(sessions: readonly Session[], detach: () => void): Promise<ExitMessage | 'detached'> {
  const running = sessions.map((session) => session.run());
  for (const each of running) each.then((exit) => exit === 'detached' && detach(), detach);
  await Promise.allSettled(running);
  const exits = await Promise.all(running);
  return exits.includes('detached') ? 'detached' : (exits[0] ?? 'detached');
}
