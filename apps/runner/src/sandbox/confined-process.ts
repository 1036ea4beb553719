import type { Exit } from '#domain/launch';
import type { AgentProcess, ProcessListener } from '../ports/agent-process.js';
import type { Confined, Sandbox } from './sandbox.js';

/** Starts a process whose exit, and so whose stop, counts only once its sandbox has been inspected and taken down. */
export function confinedProcess(
  sandbox: Sandbox,
  { record }: Pick<Confined, 'record'>,
  listener: ProcessListener,
  start: (listener: ProcessListener) => AgentProcess,
): AgentProcess {
  let reported: Promise<void> | undefined;
  const exited = (exit: Exit) => {
    reported = sandbox.inspect().then((warnings) => {
      sandbox.close();
      listener.exited(exit, warnings);
    });
  };
  const process = start({ ...listener, exited });
  const stop = process.stop.bind(process);
  const resumed = process.goOn?.bind(process);
  const goOn = () => {
    sandbox.loopback.resume();
    resumed?.();
  };
  return Object.assign(process, { sandbox: record, goOn, stop: () => stop().finally(() => reported) });
}
