export { keepAloofFromAgents } from '../../../runner/src/aloof.js';
