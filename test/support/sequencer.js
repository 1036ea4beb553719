import DefaultSequencer from '@jest/test-sequencer';

/**
 * The long ones start first, so that none is left to run alone at the end. Failover has deadlines to keep, so it comes
 * after all that start servers, and shares the machine with little but unit tests.
 */
const TURNS = [
  /\/test\/(?:live\/|simulation\/|faults\/(?!failover)|e2e\/package)/,
  /\/test\/(?:e2e|web|deploy|policy|release)\//,
  /\/test\/faults\/failover/,
  /./,
];

const turnOf = ({ path }) => TURNS.findIndex((pattern) => pattern.test(path));

export default class Sequencer extends DefaultSequencer {
  async sort(tests) {
    return (await super.sort(tests)).toSorted((one, other) => turnOf(one) - turnOf(other));
  }
}
