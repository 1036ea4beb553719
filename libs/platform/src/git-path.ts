/**
 * The PATH for Belay's own git. The system's folders come first, since the user's may begin in a project,
 * as with npx or an active virtualenv.
 */
export const gitPath = (): string => ['/usr/local/bin:/usr/bin:/bin', process.env.PATH || []].flat().join(':');
