import { useInstallation } from '../support/belay.js';
import { recordingPath } from '../support/recordings.js';

describe('belay detect', () => {
  const user = useInstallation();
  const ALLOWED = recordingPath('claude', 'shell-allow.cast');
  const cast = (...events) =>
    [{ version: 2, width: 80, height: 24 }, ...events].map((line) => `${JSON.stringify(line)}\n`).join('');

  it('prints each prompt of each recording, with its keys', async () => {
    const { code, items } = await user.json(
      'detect',
      '--adapter',
      'claude',
      recordingPath('claude', 'negative-prose-dialog.cast'),
      ALLOWED,
    );
    expect(code).toBe(0);
    expect(items).toMatchObject([
      {
        file: ALLOWED,
        kind: 'command',
        subject: 'touch hello.txt',
        exact: true,
        decisions: ['allow', 'deny'],
        keys: { allow: '1', deny: '\x1b' },
      },
    ]);
    expect(items[0].goneAt).toBeGreaterThan(items[0].at);
  });

  it('explains a prompt by its rule and its screen, and shows where keys were typed at none', async () => {
    const { stdout } = await user.belay(['detect', '--explain', '--adapter', 'claude', ALLOWED]);
    expect(stdout).toMatch(/keys were typed here[^]*by the rule "command"[^]*\| +Do you want to proceed\?/);
  });

  it("uses the config's patterns", async () => {
    user.write('launch.cast', cast([0, 'o', 'Armed. ']));
    const config = user.config({ intercept_patterns: [{ pattern: '^Armed', description: 'launch', allow: 'go' }] });
    expect((await user.json('detect', 'launch.cast')).items).toEqual([]);
    expect((await user.json('detect', ...config, 'launch.cast')).items).toMatchObject([
      { keys: { allow: 'go\r', deny: null } },
    ]);
  });

  it('names the file and the line that it cannot play', async () => {
    user.write('bad.cast', cast('nonsense'));
    const { code, stderr } = await user.belay(['detect', 'bad.cast']);
    expect([code, stderr]).toEqual([2, expect.stringMatching(/bad\.cast.*line 2/)]);
  });
});
