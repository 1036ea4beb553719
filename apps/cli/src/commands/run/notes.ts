import type { AgentView } from '#domain/projections/views/views';
import { coverageAtLaunch } from '#domain/reasons';
import { optional, sleepUnlessAborted } from '../../client/best-effort.js';
import type { Gateway } from '../../client/gateway.js';
import { printNotice } from '../../output/print.js';

const POLL_MS = 1000;

/** Prints what the user should know of a run's one agent, each note once. */
export class Notes {
  private readonly printed = new Set<string>();

  constructor(
    private readonly gateway: Gateway,
    private readonly runId: string,
  ) {}

  async printAtLaunch(): Promise<void> {
    const agent = await this.read();
    if (agent && agent.adapter !== 'generic') printNotice(coverageAtLaunch(agent));
    this.print(agent?.notes);
  }

  async printAsTheyCome(stop: AbortSignal): Promise<void> {
    while (await sleepUnlessAborted(POLL_MS, stop)) this.print((await this.read())?.notes);
  }

  print(notes: readonly string[] = []): void {
    for (const note of notes) {
      if (!this.printed.has(note)) printNotice(note);
      this.printed.add(note);
    }
  }

  private async read(): Promise<AgentView | undefined> {
    const status = this.gateway.get('/api/runs/{run}', { run: this.runId });
    return (await status.catch(optional("Reading the run's notes")))?.agents[0];
  }
}
