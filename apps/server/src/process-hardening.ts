export { hardenProcess } from '../../runner/src/pty/process-hardening.js';
