import { packageFile } from './package-file.js';

/** The `belay` command's script, with which a server or a service is started in a process of its own. */
export const BELAY_MAIN = packageFile('dist/bin/belay.js');
