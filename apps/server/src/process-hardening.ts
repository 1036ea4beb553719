export { keepAloofFromAgents } from '../../runner/src/pty/process-hardening.js';
