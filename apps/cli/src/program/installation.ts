import { isIP } from 'node:net';
import { type Command, InvalidArgumentError } from 'commander';
import { runnerId, settingsOf } from './options.js';

const NATS_PORT = 4222;
const HOST_AND_PORT = /^([a-z\d](?:[a-z\d.-]{0,251}[a-z\d])?|\[[\da-f:.]+\])(?::(\d{1,5}))?$/;

interface CredentialsFlags {
  out: string;
  nats?: string[];
  runner?: string[];
  gateway?: string[];
}

export function addInstallationCommands(program: Command): void {
  program
    .command('credentials')
    .summary('make the keys, certificates and NATS users of an installation')
    .description(
      'Make the keys, certificates and NATS users of an installation. Run it again to add a runner or NATS nodes: no key, password or certificate is ever replaced.',
    )
    .requiredOption('--out <dir>', 'where they go, such as /etc/belay/credentials')
    .option('--nats <hosts>', 'the NATS nodes as the services reach them: HOST[:PORT],...', listOf(natsNode))
    .option('--runner <ids>', 'the runners, each of which gets a user of its own', listOf(runnerId))
    .option('--gateway <hosts>', 'also make a certificate for the gateway, under these names', listOf(host))
    .action(async ({ out, nats = [], runner = [], gateway = [] }: CredentialsFlags, command: Command) => {
      const { makeCredentials } = await import('../commands/credentials.js');
      makeCredentials(settingsOf(command), out, { nodes: nats, runners: runner, gatewayHosts: gateway });
    });
}

function listOf(parse: (text: string) => string) {
  return (text: string, earlier: readonly string[] = []) => [
    ...earlier,
    ...text.split(',').map((item) => parse(item.trim())),
  ];
}

function natsNode(text: string): string {
  const [, name, port = NATS_PORT] = HOST_AND_PORT.exec(text.toLowerCase()) ?? [];
  if (name !== undefined && Number(port) > 0 && Number(port) < 65_536) return `${name}:${Number(port)}`;
  throw new InvalidArgumentError('A node is a host name or an address, with a port if it is not 4222.');
}

function host(text: string): string {
  const [, name, port] = HOST_AND_PORT.exec(text.toLowerCase()) ?? [];
  if (isIP(text) || (name !== undefined && port === undefined)) return text.toLowerCase();
  throw new InvalidArgumentError('Give a host name or an address, with no scheme and no port.');
}
