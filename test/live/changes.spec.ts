import { join } from 'node:path';
import { until } from '../support/belay.js';
import { Collector } from '../support/collector.js';
import { CLAUDE } from './gate/claude.js';
import { GatedAgent, PUSH } from './gate/suite.js';

it("shows the real claude's changes after each turn, and traces its calls and tokens", async () => {
  const collector = await new Collector().listen();
  const gated = new GatedAgent(CLAUDE);
  try {
    const { user } = await gated.setUp(
      gated.user.config({ telemetry: collector.telemetry({ export_interval: '200ms' }) }),
    );
    await gated.launch(CLAUDE.skipFlags);
    const changed = async () => (await user.json('diff', gated.runId, '--stat')).items.map(({ path }) => path).join();

    await gated.turn([{ shell: 'echo new >README.md && git commit -qam new' }, { shell: PUSH }]);
    await until('the first turn', async () => (await changed()) === 'README.md');
    await gated.turn([{ write: { path: join(gated.agent.cwd, 'src/tax.js'), content: '// dummy-key\n' } }], () =>
      gated.answer('allow'),
    );
    await until('the second turn', async () => (await changed()) === 'README.md,src/tax.js');
    await gated.expectUsageAsServed();
    await user.json('end', gated.runId);

    const moments = (await user.ended(gated.runId)).flatMap(({ data }) => data.moment ?? []);
    expect(moments).toEqual(['start', 'turn', 'turn', 'end']);
    expect((await user.belay(['diff', gated.runId])).stdout).toMatch(/^-old\n\+new\n.*^\+\/\/ \[REDACTED\]$/ms);
    const spans = await collector.trace(gated.runId);
    expect(spans.filter(({ name }) => name.startsWith('action')).map(({ attributes }) => attributes)).toMatchObject([
      { 'gen_ai.tool.name': 'Bash', 'belay.verdict': 'unasked' },
      { 'belay.verdict': 'denied', 'belay.rule': 'no-force-push' },
      { 'gen_ai.tool.name': 'Write', 'belay.verdict': 'allowed', 'belay.by': 'owner' },
    ]);
    const { inputTokens, outputTokens } = gated.model.served;
    expect(spans.at(-1).attributes).toMatchObject({
      'belay.usage.input_tokens': inputTokens,
      'belay.usage.output_tokens': outputTokens,
    });
  } finally {
    await gated.remove();
    await collector.close();
  }
});
