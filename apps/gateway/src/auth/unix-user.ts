import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import type { Socket } from 'node:net';
import { endianness, userInfo } from 'node:os';
import { promisify } from 'node:util';
import ipaddr from 'ipaddr.js';
import type { UnixUser } from '#domain/actor';
import { ignoringErrors } from '#platform/errors';

const NAME_WITHIN_MS = 2000;

const users = new WeakMap<Socket, Promise<UnixUser | undefined>>();

/**
 * The user who opened the other end of a connection, if that is on this machine. TCP has no `SO_PEERCRED`, but the
 * kernel lists each socket with its owner. Nothing that the client sends has a part in it.
 */
export function unixUserOf(socket: Socket): Promise<UnixUser | undefined> {
  const user = users.get(socket) ?? lookUp(socket);
  users.set(socket, user);
  return user;
}

async function lookUp({ remoteAddress, remotePort, localAddress, localPort }: Socket): Promise<UnixUser | undefined> {
  if (!remoteAddress || !localAddress || !remotePort || !localPort) return undefined;
  const [client, server] = [ipaddr.process(remoteAddress), ipaddr.process(localAddress)];
  if (client.range() !== 'loopback' && client.toString() !== server.toString()) return undefined;
  // A client may reach an IPv4 address through an IPv6 socket, as Java does.
  for (const table of client.kind() === 'ipv4' ? ['tcp', 'tcp6'] : ['tcp6']) {
    const ends = ` ${listed(client, remotePort, table)} ${listed(server, localPort, table)} `;
    const text = await readFile(`/proc/self/net/${table}`, 'latin1').catch(() => '');
    const [, , , , , , , uid, , inode] =
      text
        .split('\n')
        .find((line) => line.includes(ends))
        ?.trim()
        .split(/ +/) ?? [];
    // A socket that its process has closed has no inode, and may be listed as root's.
    if (uid !== undefined && inode !== '0') return { uid: Number(uid), name: await nameOf(Number(uid)) };
  }
  return undefined;
}

/** An end of a connection as the kernel prints it: in hex, with each 32 bits of the address in the machine's order. */
function listed(address: ipaddr.IPv4 | ipaddr.IPv6, port: number, table: string): string {
  const isMapped = address instanceof ipaddr.IPv4 && table === 'tcp6';
  const bytes = Buffer.from((isMapped ? address.toIPv4MappedAddress() : address).toByteArray());
  if (endianness() === 'LE') bytes.swap32();
  return `${bytes.toString('hex')}:${port.toString(16).padStart(4, '0')}`.toUpperCase();
}

/** Node can name only its own user. */
async function nameOf(uid: number): Promise<string | null> {
  if (uid === process.geteuid?.()) return ignoringErrors(() => userInfo().username) ?? null;
  return promisify(execFile)('id', ['-nu', `${uid}`], { timeout: NAME_WITHIN_MS }).then(
    ({ stdout }) => stdout.trim(),
    () => null,
  );
}
