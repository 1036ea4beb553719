import { availableParallelism } from 'node:os';
import { SWC_OPTIONS } from './scripts/swc-options.js';

export default {
  roots: ['<rootDir>/apps', '<rootDir>/libs', '<rootDir>/test'],
  testRegex: '\\.spec\\.ts$',
  modulePathIgnorePatterns: ['<rootDir>/test/agents/node_modules'],
  extensionsToTreatAsEsm: ['.ts'],
  moduleNameMapper: {
    '^#(agents|journal|terminal)$': '<rootDir>/libs/$1/src/index.ts',
    '^#(\\w+)/(.+)$': '<rootDir>/libs/$1/src/$2.ts',
    '^(\\.{1,2}/.*)\\.js$': '$1',
  },
  transform: { '\\.ts$': ['@swc/jest', SWC_OPTIONS] },
  // Most tests wait on other processes, so jest's default, one worker fewer than there are cores, leaves a small machine idle.
  maxWorkers: Math.min(availableParallelism() + 1, 6),
  testSequencer: '<rootDir>/test/support/sequencer.js',
  // Tests wait for effects, never for time, so this only bounds one that hangs.
  testTimeout: 120_000,
};
