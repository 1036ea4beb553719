import { JournalRefused } from '../port/errors.js';
import type { Journal, JournalReader, JournalReport } from '../port/journal.js';
import { RemoteJournal } from '../remote/remote-journal.js';
import { type Address, parseAddress } from './address.js';
import { KurrentServer } from './kurrent-server.js';
import { Streams } from './streams.js';

export function open(url: string): Promise<Journal> {
  return connected(url, async (server) => {
    // If this write conflicts, another process has just created the journal, which is as good.
    if (!(await server.lastListing())) await server.list(undefined, { stream: null, open: [] });
    return new RemoteJournal(server, 'write');
  });
}

export function openReader(url: string): Promise<JournalReader> {
  return connected(url, async (server, { name, hosts }) => {
    if (await server.lastListing()) return new RemoteJournal(server, 'read');
    throw new JournalRefused(
      'journal_missing',
      `There is no journal named ${name} in KurrentDB at ${hosts}. Check the connection string, or start a run.`,
    );
  });
}

export function inspect(url: string): Promise<JournalReport> {
  return connected(url, async (server, { name, hosts }) => {
    const state = (await server.lastListing()) ? '' : ', not created yet';
    await server.close();
    return {
      store: 'kurrentdb',
      syncsBeforeAck: 'unknown',
      detail:
        `KurrentDB at ${hosts}, streams ${name}-*${state}. Belay cannot see whether it syncs before it acknowledges. ` +
        'Check that UnsafeDisableFlushToDisk is off.',
    };
  });
}

async function connected<T>(url: string, use: (server: KurrentServer, address: Address) => Promise<T>): Promise<T> {
  const address = parseAddress(url);
  const server = new KurrentServer(new Streams(address), address.name);
  try {
    return await use(server, address);
  } catch (cause) {
    await server.close();
    if (cause instanceof JournalRefused) throw cause;
    throw new JournalRefused(
      'journal_unusable',
      `The journal on KurrentDB at ${address.hosts} cannot be opened: ${(cause as Error).message.replace(/\.$/, '')}. Check that the ` +
        'server runs, the user and password, and the TLS options. A server without TLS needs tls=false.',
      { cause },
    );
  }
}
