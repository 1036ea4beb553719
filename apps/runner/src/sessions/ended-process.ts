import type { TerminalSize } from '#domain/launch';
import { Screen } from '#terminal';
import type { KeptOutput } from '../keeper/kept-output.js';
import type { AgentProcess } from '../ports/agent-process.js';
import { KeptScreen } from './kept-screen.js';

const nothing = () => undefined;

/** A process that is gone, with as much of its screen and output as an earlier runner kept. */
export function endedProcess(size: TerminalSize, output: KeptOutput | undefined): AgentProcess {
  const screen = new Screen(size);
  const kept = output && new KeptScreen(output, screen, {});
  return {
    ...{ pid: 0, warnings: [], reportsTurns: false, coverage: 'screen', gate: undefined },
    ...{ stepsForAnswer: nothing, stepsForLine: nothing, resize: nothing, holdOutput: nothing },
    earlierOutput: () => kept?.earlier,
    refresh: () => Promise.resolve(),
    type: () => Promise.resolve('none'),
    screenText: () => screen.text(),
    screenDrawing: () => screen.drawing(),
    stop: () => Promise.resolve(true),
    dispose() {
      kept?.close();
      screen.dispose();
    },
  };
}
