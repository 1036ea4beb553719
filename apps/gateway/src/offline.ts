// The entry for commands that manage tokens while no server is up. Nothing that it reaches may load Nest.
export { TokenService } from './auth/token.service.js';
