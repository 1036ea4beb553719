export { hardenProcess } from '../../runner/src/offline.js';
