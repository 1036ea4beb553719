import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { prepare, root, write } from '../test/launch.js';
import { adapterFor } from './adapter-for.js';
import { unwrap } from './unwrap.js';

const sh = (script) => ['sh', '-c', script];
const argvOf = (command) => (typeof command === 'string' ? command.split(' ') : command);
const launch = (command, env = {}, more = {}) => prepare(adapterFor(argvOf(command)), argvOf(command), env, more);

describe('the adapter', () => {
  it.each([
    ['env X=1 claude', 'claude'],
    ['npx -y @anthropic-ai/claude-code', 'claude'],
    ['npx -y @openai/codex@0.177.3 exec hi', 'codex'],
    ['bunx @google/gemini-cli@latest', 'gemini'],
    ['pnpm dlx opencode-ai@1', 'opencode'],
    ['npx -p @anthropic-ai/claude-code claude', 'claude'],
    ['npx cross-env X=1 claude', 'claude'],
    ['uvx --from aider-chat aider', 'aider'],
    ['timeout 60 codex', 'codex'],
    ['nice -n 5 env -u X timeout -k 1 60 /opt/bin/gemini', 'gemini'],
    ['bash -c claude', 'claude'],
    ['zsh -lic claude', 'claude'],
    [sh('cd sub && exec claude -p "x" | tee log'), 'claude'],
    [sh('claude --version; command -v codex; out=$(claude -p codex)'), 'claude'],
    [sh(`env X=1 bash -c 'timeout 5 "$HOME/bin/claude"'`), 'claude'],
    ['sudo claude', 'claude'],
    ['gemini --acp', 'acp'],
    ['env X=1 npx -y @kilocode/cli acp', 'acp'],
    ['npx @agentclientprotocol/codex-acp', 'acp'],
    ['acp a b', 'generic'],
    ['vim claude', 'generic'],
    ['echo claude', 'generic'],
    ['grep -r codex .', 'generic'],
    ['npm test -- codex', 'generic'],
    ['npm install -g @openai/codex', 'generic'],
    ['docker logs claude', 'generic'],
    ['docker run --name claude nginx', 'generic'],
    ['ssh claude', 'generic'],
    ['./claude-report.sh', 'generic'],
    [sh('echo claude; cat <<EOF\nclaude\nEOF\n# claude'), 'generic'],
    [sh('if ('), 'generic'],
  ])('of %j is %s', async (command, adapter) => {
    expect(adapterFor(argvOf(command))).toBe(adapter);
    if (adapter === 'generic')
      expect(await launch(command)).toMatchObject({ argv: argvOf(command), warnings: [], gate: undefined });
  });
});

describe('behind wrappers', () => {
  const FLAGS = ['--settings', expect.stringContaining('settings.json'), '--permission-mode', 'default'];

  /** Runs a launch whose agent only writes down how it was started. */
  function started({ argv, env }) {
    const noted = 'JSON.stringify({ args: process.argv.slice(2), env: process.env, cwd: process.cwd() })';

    write('bin/claude', `#!${process.execPath}\nrequire('fs').writeFileSync('${root}/seen', ${noted})`);
    write('sub/file', '');
    execFileSync(argv[0], argv.slice(1), { cwd: root, env: { ...env, PATH: `${root}/bin:/usr/bin:/bin` } });
    return JSON.parse(readFileSync(join(root, 'seen'), 'utf8'));
  }

  it.each([
    ['env X=1 timeout 60 nice claude hi', ['hi']],
    ['bash -c claude', []],
    [sh('cd sub && exec claude -p "x" | tee log'), ['-p', 'x']],
    [sh(`2>/dev/null claude >log -p "it's $WORD" 'a  b' # claude`), ['-p', "it's two words", 'a  b']],
    [sh(`bash -c "env X=1 sh -c 'claude \\"é ü\\"'"`), ['é ü']],
    [sh('out="$(claude -p "$(echo hi)")"'), ['-p', 'hi']],
    [sh('echo 😀 >log; KEY=$(echo k) "$HOME/bin/claude" -- -x'), ['--', '-x']],
  ])('%j gets the flags, and keeps its own arguments', async (command, own) => {
    const prepared = await launch(command, { WORD: 'two words' });
    expect(prepared.gate).toMatch(/launch|idle/);
    expect(started(prepared).args).toEqual([...FLAGS, ...own]);
  });

  it('the rest of a script is untouched', async () => {
    const { argv, headless } = await launch(sh('cd  sub&&exec claude  -p "x"|tee log # note'));
    expect(argv[2].replace(/--settings .* default /, '')).toBe('cd  sub&&exec claude  -p "x"|tee log # note');
    expect(headless).toBe(true);
  });

  it("a task's prompt stays text, and goes to the agent", async () => {
    const prompt = `Say it's "$(touch made)"; \`id\`\nthen stop`;
    const task = { prompt, model: null, grants: ['read', 'edit', 'command'] };
    expect(started(await launch(sh(`sh -c 'claude; true'`), {}, { task })).args.at(-1)).toBe(prompt);
  });

  it("the user's --settings is replaced where it stands", async () => {
    write('sub/mine.json', { model: 'mine' });
    const { args } = started(await launch(sh('cd sub; claude --settings mine.json hi')));
    expect(args).toEqual(['--permission-mode', 'default', '--settings', expect.stringContaining('private'), 'hi']);
    expect(JSON.parse(readFileSync(args[3], 'utf8')).model).toBe('mine');
  });

  const seenBy = (command) =>
    unwrap({ adapter: 'claude', argv: argvOf(command), cwd: '/work', env: { HOME: '/me', A: 'a' } }).spec;

  it.each([
    ['env HOME=/other claude', '/work', { HOME: '/other', A: 'a' }],
    ['env -i B=b claude', '/work', { B: 'b' }],
    ['env - claude', '/work', {}],
    ['env -u A -C sub claude', '/work/sub', { HOME: '/me' }],
    [sh('X=1 claude'), '/work', { HOME: '/me', A: 'a', X: '1' }],
    [sh('D=x; A=b; export C=~/$D; unset HOME; cd "$D"; cd ../y; claude; cd z'), '/work/y', { A: 'b', C: '/me/x' }],
    [sh('(cd a); cd b | cat; X=1 true; cd c & claude'), '/work', { HOME: '/me', A: 'a' }],
    [sh('cd; env -i HOME="$HOME/h" claude'), '/me', { HOME: '/me/h' }],
  ])('the definition of %j sees the folder %s and the variables %j', (command, cwd, env) => {
    expect(seenBy(command)).toEqual({ adapter: 'claude', argv: ['claude'], cwd, env });
  });

  it.each(['env -i OLD=1 BOTH=theirs ROOT/bin/claude', sh('unset NEW; export OLD=1; BOTH=theirs exec claude')])(
    "Belay's variables reach the agent of %j, and are on no command line",
    async (command) => {
      const argv = argvOf(command).map((word) => word.replace('ROOT', root));
      const { spec, wrap } = unwrap({ adapter: 'claude', argv, cwd: root, env: {} });
      const { OLD, ...kept } = spec.env;
      const added = { NEW: `it's a "secret"\n$x`, BOTH: 'ours' };
      const wrapped = await wrap({ argv: spec.argv, env: { ...kept, ...added } }, async (name, text) =>
        write(name, text),
      );
      const { env } = started(wrapped);
      expect([OLD, env.OLD, env.NEW, env.BOTH]).toEqual(['1', undefined, added.NEW, 'ours']);
      expect(wrapped.argv.join()).not.toContain('secret');
    },
  );
});

describe('an agent that cannot be reached', () => {
  it.each([
    [sh('claude -p a && codex exec b'), /starts 2 agents.*Give each a run/],
    [sh('claude $FLAGS'), /\$FLAGS becomes\. Write it out/],
    [sh('${AGENT:-claude}'), /Write it out/],
    [sh('$(which claude)'), /Write it out/],
    [sh('cd "$(git rev-parse --show-toplevel)" && claude'), /its folder/],
    [sh('HOME=$(mktemp -d) claude'), /value of HOME/],
    [sh('eval claude'), /`eval` puts its command together/],
    [sh('echo `claude -p x`'), /plain command/],
    ['xargs claude -p', /`xargs`/],
    ['fish -c claude', /`fish`/],
    ['npm exec @anthropic-ai/claude-code', /Use npx/],
    ['sudo -u dev claude', /`sudo` runs it as another user.*Run Belay there/],
    ['docker run --rm -it -v a:b image claude -p x', /`docker`/],
    [['docker', 'exec', 'box', ...sh('cd app; claude')], /`docker`/],
    [['ssh', '-t', 'box', 'cd app && claude'], /`ssh`/],
    ['op run -- claude', /`op`.*add --adapter claude/],
  ])('%j is left as it is with a warning, and is refused under require_gate', async (command, why) => {
    const prepared = await launch(command);
    expect(prepared).toMatchObject({ argv: argvOf(command), gate: 'missing', coverage: 'screen' });
    expect(prepared.warnings[0]).toMatch(why);
    await expect(launch(command, {}, { requireGate: true })).rejects.toThrow(why);
  });

  it('is also one that is forced under the generic adapter', async () => {
    expect(await prepare('generic', ['claude'])).toMatchObject({
      gate: 'missing',
      warnings: [expect.stringContaining('Use --adapter claude')],
    });
    await expect(prepare('generic', ['claude'], {}, { requireGate: true })).rejects.toThrow(/^claude was not launched/);
  });

  it.each(['op run -- claude', 'env X=1 ./my-claude.sh', 'own-wrapper claude'])(
    'is not %s, given the adapter',
    async (command) => {
      expect((await prepare('claude', argvOf(command))).gate).toBe('idle');
    },
  );
});

describe('an agent with no gate is launched with a warning', () => {
  it.each([
    ['kilo', /no adapter for kilo.*--adapter acp -- kilo acp$/],
    ['npx @kilocode/cli', /no adapter for kilo/],
    ['env X=1 auggie', /--adapter acp -- auggie --acp$/],
    ['crush', /no adapter for crush.*prompts\.$/],
    ...['aider', 'goose', 'interpreter', 'zero'].map((name) => [name, new RegExp(`only the prompts of ${name}`)]),
  ])('%s', async (command, warning) => {
    const { warnings, gate } = await launch(command, {}, { requireGate: true });
    expect([warnings, gate]).toEqual([expect.arrayContaining([expect.stringMatching(warning)]), undefined]);
  });
});
