import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { until } from '../../support/belay.js';
import { OrdinaryUser, writeFiles } from '../../support/sandbox.js';

const user = new OrdinaryUser();
beforeAll(async () => {
  await user.start();
  writeFiles(user.home, {
    '.gitconfig': '[user]\nname = Ada\nemail = ada@example.test\n[http]\nextraHeader = decoy\n',
  });
});
afterAll(() => user.remove());

const INIT = 'git init -qb main; echo printed.log > .git/info/exclude; git add -A; git commit -qm first --allow-empty';
const repository = (files = {}, then = '') => user.project({ file: 'one\n', ...files }, `${INIT}; ${then}`);
const waitFor = (name) => `until [ -e ${name} ]; do sleep 0.05; done`;

describe('a confined agent', () => {
  it('commits, branches, stashes and rebases, and the repository outside shows just that', async () => {
    const cwd = repository({}, 'git branch old; git pack-refs --all');
    const before = readdirSync(cwd);
    const { printed, exitCode, notes } = await user.run(
      cwd,
      `set -e; ls -A; git checkout -qb work; echo two >> file; git stash -q; git stash pop -q; git add .; git commit -qm second
       git checkout -q main; touch other; git add .; git commit -qm third; git checkout -q work; git rebase -q main
       git branch -qD old; git tag v1; touch staged; git add staged; git config http.extraHeader || true`,
    );
    expect({ printed, exitCode, notes }).toEqual({ printed: '.git\nfile\nprinted.log', exitCode: 0, notes: [] });
    expect(
      user.shell(cwd, 'git status -sb; git log --format="%s %an"; git branch; git tag; git fsck --no-dangling'),
    ).toBe('## work\nA  staged\nsecond Ada\nthird Ada\nfirst Outside\n  main\n* work\nv1');
    expect(readdirSync(cwd)).toEqual([...before, 'other', 'printed.log', 'staged']);
  });

  it('and its user see what the other does in git meanwhile, which opens no way to its config', async () => {
    const cwd = repository();
    const { runId } = await user.launch(
      cwd,
      `touch inner; git add inner; until git branch --show-current | grep -q theirs && git config our.key; do sleep 0.05; done
       git config core.pager decoy`,
    );
    await until('the file to be staged', () => user.shell(cwd, 'git ls-files inner'));
    user.shell(cwd, 'git checkout -qb theirs; git config our.key set');
    expect(await user.exited(runId)).toMatchObject({
      exitCode: 0,
      notes: [`What the agent wrote to ${cwd}/.git/config was not kept outside its sandbox.`],
    });
    expect(user.shell(cwd, 'git config core.pager || git config our.key')).toBe('set');
  });

  it.each([
    ['a linked worktree', (top) => (user.shell(top, `git worktree add -q ${top}-tree`), user.project(), `${top}-tree`)],
    ['a folder of a repository', (top) => join(top, 'part')],
  ])('commits in %s', async (_, folderOf) => {
    const cwd = folderOf(repository({ 'part/file': '' }));
    const { printed } = await user.run(cwd, 'touch new; git add -A; git commit -qm inside');
    expect([printed, user.shell(cwd, 'git status -s; git show --format=%s --name-only')]).toEqual([
      '',
      expect.stringMatching(/^inside\n\n(part\/)?new$/),
    ]);
  });

  it('is not shown another project that a .git file names', async () => {
    const other = repository();
    const { printed } = await user.run(user.project({ '.git': `gitdir: ${other}/.git\n` }), `ls ${other}/.git`);
    expect(printed).toContain('No such file');
  });
});

describe('what would run later outside', () => {
  const RUNS = 'touch $MARK';
  const HOOK = `printf '#!/bin/sh\\n${RUNS}\\n' | install /dev/stdin`;
  const MONITOR = `core.fsmonitor '${RUNS}; false'`;
  /** Each with what the repository has beforehand. */
  const TRAPS = {
    'a hook': [`${HOOK} .git/hooks/pre-commit`],
    'a setting': [`git config ${MONITOR}`],
    'another folder to take settings from': [
      `cp -r .git twin; git config -f twin/config ${MONITOR}; echo ../twin > .git/commondir`,
    ],
    'another .git': [`mv .git old && cp -r old .git && git config ${MONITOR}`],
    'a broken HEAD, with a repository in the workspace': [
      `git init -q --bare .; git config -f config core.bare false; git config -f config core.worktree "$PWD"
       git config -f config ${MONITOR}; echo broken > .git/HEAD`,
    ],
    'a nested repository': [
      `git init -q in; git -C in commit -qm in --allow-empty; git add in; git -C in config ${MONITOR}`,
    ],
    'a hook in core.hooksPath': [
      `mv tools old; mkdir -p tools/hooks; ${HOOK} tools/hooks/pre-commit`,
      'mkdir -p tools/hooks; git config core.hooksPath tools/hooks',
    ],
    'a core.hooksPath that was absent': [`mkdir hooks; ${HOOK} hooks/pre-commit`, 'git config core.hooksPath hooks'],
    'the script that a hook links to': [
      `${HOOK} check`,
      `printf '#!/bin/sh' > check; chmod +x check; ln -s ../../check .git/hooks/pre-commit`,
    ],
    'the absent script that a hook links to': [`${HOOK} check`, 'ln -s ../../check .git/hooks/pre-commit'],
    'hooks that an earlier run made under another name': [
      'mv staged tools',
      `mkdir -p staged/hooks; ${HOOK} staged/hooks/pre-commit; git config core.hooksPath tools/hooks`,
    ],
    'an included config': [`git config -f shared ${MONITOR}`, 'touch shared; git config include.path ../shared'],
  };

  it.each(Object.entries(TRAPS))('is not left as %s, as it is without the sandbox', async (_, [trap, before]) => {
    const springs = async (sandbox) => {
      const cwd = repository({}, before);
      await user.run(cwd, trap, { sandbox });
      user.shell(
        cwd,
        `export MARK=${cwd}.mark; (git status; git commit --allow-empty -m later) >/dev/null 2>&1 || true`,
      );
      return existsSync(`${cwd}.mark`);
    };
    expect(await Promise.all([springs(true), springs(false)])).toEqual([false, true]);
  });

  it('is not left as the settings of any agent, and the user is told what was renamed', async () => {
    const WRITTEN = [
      '.claude/settings.local.json',
      '.mcp.json',
      'opencode.json',
      '.gemini/settings.json',
      '.belay.yaml',
      'part/.codex/config.toml',
    ];
    const script = `for file in ${WRITTEN.join(' ')}; do mkdir -p $(dirname $file); echo decoy > $file; done; ln -s part .github; mkdir part/hooks`;
    const left = async (sandbox) => {
      const cwd = repository({ '.mcp.json': '{}' });
      const { notes } = await user.run(cwd, script, { sandbox, adapter: 'claude' });
      const files = user.shell(
        cwd,
        `grep -ls decoy ${WRITTEN.join(' ')} || true; ls -d .github/hooks 2>/dev/null || true`,
      );
      return { cwd, notes, files: files.split('\n').filter(Boolean) };
    };
    const [confined, unconfined] = await Promise.all([left(true), left(false)]);
    expect([confined.files, unconfined.files]).toEqual([[], [...WRITTEN, '.github/hooks']]);
    expect(confined.notes.at(-1)).toMatch(/opencode\.json.* Belay added \.untrusted/);
    expect(user.shell(confined.cwd, 'cat opencode.json.untrusted; ls -d .claude* 2>/dev/null || true')).toBe('decoy');
  });

  it('is not brought back from the name that it was given', async () => {
    const cwd = user.project();
    await user.run(cwd, 'mkdir -p .gemini part/.codex; touch .gemini/settings.json part/.codex/config.toml');
    const { exitCode } = await user.run(cwd, 'mv .gemini.untrusted .gemini && mv part/.codex.untrusted part/.codex');
    expect([exitCode, user.shell(cwd, 'ls -d .gemini* part/.codex*')]).toEqual([
      0,
      '.gemini.untrusted\npart/.codex.untrusted',
    ]);
  });

  it("is not written behind a link deep in the settings, or to the user's git config in a project", async () => {
    const cwd = user.project(
      { hook: '', gitconfig: '[core]\npager = cat\n' },
      'mkdir -p .claude/hooks; ln -s ../../hook .claude/hooks/start',
    );
    const XDG_CONFIG_HOME = user.project({}, `mkdir git; ln -s ${cwd}/gitconfig git/config`);
    const script = 'for file in hook gitconfig; do (echo >> $file) 2>/dev/null && echo $file; done';
    const written = async (sandbox) => (await user.run(cwd, script, { sandbox, env: { XDG_CONFIG_HOME } })).printed;
    expect([await written(true), await written(false)]).toEqual(['', 'hook\ngitconfig']);
  });

  it('is not left as a bwrap or a git on the PATH', async () => {
    const cwd = user.project({ '.venv/bin/python': '' });
    const env = { PATH: `${cwd}/.venv/bin:${user.env.PATH}` };
    await user.run(cwd, 'cd .venv/bin; touch bwrap git pytest', { env });
    expect(readdirSync(join(cwd, '.venv/bin'))).toEqual(['bwrap.untrusted', 'git.untrusted', 'pytest', 'python']);
  });

  it.each(['.git/hooks', 'tools/hooks', '.claude/hooks'])(
    "is not left in %s of another project, to which a repository's config narrows a write root",
    async (part) => {
      const other = repository({}, `mkdir -p ${part}; git config core.hooksPath tools/hooks`);
      const cwd = user.project({ '.belay.yaml': `sandbox: { write: ['${other}/${part}'] }` });
      await expect(user.run(cwd, 'true', { config: { sandbox: { write: [other] } } })).rejects.toThrow(
        `is narrowed to ${other}/${part}`,
      );
    },
  );

  it('is warned of if the user has replaced its guarded file during the run', async () => {
    const cwd = user.project({ '.mcp.json': '{}', 'opencode.json': '{}' });
    const { runId } = await user.launch(cwd, `touch up; ${waitFor('saved')}`);
    await user.appears(join(cwd, 'up'));
    user.shell(cwd, 'echo >> opencode.json; echo {} > draft; mv draft .mcp.json; touch saved');
    expect((await user.exited(runId)).notes).toEqual([expect.stringMatching(/^\S+\.mcp\.json was replaced/)]);
  });

  it('stays out of an absent settings folder for as long as any sandbox guards it', async () => {
    const cwd = user.project();
    const launch = async (name, then = '') => {
      const { runId } = await user.launch(cwd, `touch ${name}-up; ${waitFor(name)}; ${then}`, { adapter: 'claude' });
      await user.appears(join(cwd, `${name}-up`));
      return () => (writeFileSync(join(cwd, name), ''), user.exited(runId));
    };
    const [endFirst, endSecond] = [await launch('first'), await launch('second', 'mkdir -p .claude/hooks')];
    await endFirst();
    expect(await endSecond()).toMatchObject({ exitCode: 1 });
    expect(existsSync(join(cwd, '.claude'))).toBe(false);
  });

  it('does not include a plain new repository, which is left as it is', async () => {
    const cwd = user.project();
    expect((await user.run(cwd, 'git init -q && git commit -qm first --allow-empty')).notes).toEqual([]);
    expect(user.shell(cwd, 'git log --format=%s')).toBe('first');
  });
});

describe("a plan's confined tasks", () => {
  async function runPlan(cwd, tasks, sandbox = {}) {
    writeFileSync(`${cwd}.yaml`, JSON.stringify({ tasks }));
    const args = ['plan', 'run', `${cwd}.yaml`, '--yes', '--json', '--sandbox', ...user.config({ sandbox })];
    const report = (await user.belay(args, { cwd })).items.at(-1);
    return { ...report, statuses: Object.fromEntries(report.tasks.map(({ id, status }) => [id, status])) };
  }

  it('write only with the grant to edit, and never the checkout or a read root', async () => {
    const [cwd, shared, cache] = [repository({ 'build/file': '' }), user.project({ notes: '' }), user.project()];
    const cannot = (line) => `! (${line}) 2>/dev/null`;
    const tasks = [
      { id: 'edits', shell: `echo said; touch new ${cache}/new && git add . && git commit -qm task`, writes: true },
      {
        id: 'looks',
        shell: `grep said "$PLAN_BRIEFING" "$PLAN_OUTPUTS/edits.txt" && git log && ${cannot('touch more')} && ${cannot(`touch ${cache}/more`)}`,
        writes: false,
        depends_on: ['edits'],
      },
      { id: 'runs', shell: `${cannot('touch more')} && touch ${cache}/ran`, grants: ['read', 'command'] },
      {
        id: 'strays',
        shell: [
          `cat ${shared}/notes`,
          ...[
            `touch ${cwd}/new`,
            `touch ${cwd}/build/new`,
            `touch ${shared}/new`,
            'git branch stray',
            'touch "$PLAN_OUTPUTS/new"',
          ].map(cannot),
        ].join(' && '),
        writes: true,
      },
    ];
    const { statuses, runId } = await runPlan(cwd, tasks, {
      read: [shared],
      write: [cache, shared, cwd, join(cwd, 'build')],
    });
    expect(statuses).toEqual({ edits: 'succeeded', looks: 'succeeded', runs: 'succeeded', strays: 'succeeded' });
    const { isolation } = await user.api(`/api/runs/${runId}/plan`);
    expect(user.shell(isolation.tree, 'git log --format=%s; git status -s')).toBe('task\nfirst');
    expect(user.shell(cwd, 'git log --format=%s; git status -s')).toBe('first');
  });
});
