import { keptStore } from '../ui/store.js';

/** The browser's own token. It is no cookie, since every port on localhost would be sent that. */
export const sessionToken = keptStore('belay.session');
