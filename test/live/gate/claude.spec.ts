import { CLAUDE } from './claude.js';
import { describeGate } from './suite.js';

describeGate(CLAUDE);
