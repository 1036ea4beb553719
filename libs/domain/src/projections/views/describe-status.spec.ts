import { isAgentAlive } from './describe-status.js';

it.each(['starting', 'running', 'waiting', 'stopping'])('counts an agent that is %s as alive', (status) => {
  expect(isAgentAlive({ status })).toBe(true);
});

it.each(['queued', 'not_run', 'stopped', 'exited', 'failed', 'lost'])(
  'counts one that is %s as not alive',
  (status) => {
    expect(isAgentAlive({ status })).toBe(false);
  },
);
