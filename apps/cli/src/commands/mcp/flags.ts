import type { Command } from 'commander';
import { handledBy } from '../options.js';

export function addMcpCommand(program: Command): void {
  program
    .command('mcp')
    .description("serve Belay's tools to the agent that starts it; `mcp` in the config has agents do so")
    .option('--channel <file>', "the address of the agent's runner, which Belay gives at the launch")
    .action(handledBy(async () => (await import('./mcp.js')).mcp));
}
