import { spawnSync } from 'node:child_process';

const WITH_LOOPBACK = '(PATH=$PATH:/usr/sbin:/sbin; ip link set lo up || ifconfig lo up) && exec "$@"';

/** The command prefix that creates a network namespace, if one works here. `-r` is for a user who is not root. */
export function findIsolation() {
  return ['-n', '-rn']
    .map((flags) => ['unshare', flags, 'sh', '-c', WITH_LOOPBACK, 'sh'])
    .find(([program, ...args]) => spawnSync(program, [...args, 'true']).status === 0);
}
