import { OPENCODE } from './opencode.js';
import { describeGate } from './suite.js';

describeGate(OPENCODE);
