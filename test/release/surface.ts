import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Installation } from '../support/belay.js';
import { commandsOf } from './commands.js';
import { natsUsersOf } from './tour.js';

/** What a build says of itself with no server running, by the name of the file that a release keeps it in. */
export async function declaredBy(program) {
  const user = new Installation({ program });
  try {
    return {
      'commands.json': (await commandsOf(user)).sort(),
      'config.schema.json': JSON.parse((await user.belay(['init', '--schema'])).stdout),
      'plan.schema.json': JSON.parse(readFileSync(join(program, '../../../deploy/plan.schema.json'), 'utf8')),
      'nats-users.json': await natsUsersOf(user),
    };
  } finally {
    await user.remove();
  }
}
