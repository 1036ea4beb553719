import { describeEvent } from './event-line.js';

it('lets no field of an exported event move the cursor or begin a line', () => {
  const moving = '\x1b[2J\n';
  const line = describeEvent({ seq: 1, at: moving, type: moving, data: { agentId: moving, actor: { name: moving } } });
  expect(line).not.toContain('\x1b[2J');
  expect(line).not.toContain('\n');
});
