import { installFromDebian, onPath } from './debian.js';

/** The tests of menus drive the real whiptail, which a minimal system lacks. */
export function provideWhiptail() {
  if (!onPath(['whiptail'])) installFromDebian('whiptail');
  if (!onPath(['whiptail']))
    throw new Error('The tests need whiptail. Install it, as with `apt-get install whiptail`.');
}
