import { coverageAtLaunch } from '../../reasons.js';
import { describeCoverage } from './describe-coverage.js';
import type { AgentView } from './views.js';

it('describes an agent of a server of release 0.1.0, which sends no coverage', () => {
  const agent = { status: 'waiting', adapter: 'claude' } as AgentView;
  const sentence = 'The server is of release 0.1.0, and judges only what the agent asks about.';
  expect(describeCoverage(agent)).toEqual({ label: 'unknown', sentence, isGap: true });
  expect(coverageAtLaunch(agent)).toBe(`Coverage: unknown. ${sentence}`);
});
