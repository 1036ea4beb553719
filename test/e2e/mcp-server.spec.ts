import { join } from 'node:path';
import { useInstallation } from '../support/belay.js';
import { fakeClaude } from '../support/fake-claude.js';
import { connectAs, serversOf } from '../support/mcp.js';

const user = useInstallation({ shared: true });
beforeAll(() => user.up());

async function agentUnder(config) {
  const runId = await user.start(fakeClaude(user, [{ waitFor: 'never' }]), user.config(config));
  return user.agent(runId, ({ coverage }) => coverage === 'actions');
}

describe('belay mcp', () => {
  it('says what is wrong when it is run by hand', async () => {
    expect(await user.belay(['mcp'])).toMatchObject({ code: 2, stderr: expect.stringContaining('belay run') });
    expect(await user.belay(['mcp', '--channel', join(user.root, 'gone')])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('is not the channel of a running agent'),
    });
  });

  it("is off by default, and a repository's config cannot turn it on", async () => {
    user.write('.belay.yaml', 'mcp: { plans: true }');
    expect(serversOf(await agentUnder({}))).toEqual({});
    user.write('.belay.yaml', '{}');
  });

  it('is given to an agent with no token, and refuses a tool that the agent does not have', async () => {
    const agent = await agentUnder({ mcp: { plans: true } });
    expect(JSON.stringify(serversOf(agent))).not.toContain(user.server.token);
    const tools = await connectAs(agent);
    const result = await tools.call('allow').finally(tools.close);
    expect(result).toEqual({ isError: true, text: 'This agent has no tool named allow.' });
  });
});
