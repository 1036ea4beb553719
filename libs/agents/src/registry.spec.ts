import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import ts from 'typescript';
import { VirtualClock } from '#terminal/recording/virtual-clock';
import { prepareLaunch } from './prepare-launch.js';
import { adapterFor } from './adapter-for.js';
import { ADAPTER_NAMES, loadAgent, loadAllAgents, TASK_ADAPTERS } from './registry.js';

const SOURCE = resolve('libs/agents/src');
const agents = await loadAllAgents();

describe('the registry', () => {
  it('has one line for each folder', () => {
    const folders = readdirSync(SOURCE, { withFileTypes: true }).filter((entry) => entry.isDirectory());
    expect(folders.map(({ name }) => name).sort()).toEqual([...ADAPTER_NAMES, 'common'].sort());
  });

  it('keeps the released names in their order', () => {
    expect(ADAPTER_NAMES.join(' ')).toMatch(
      /^generic claude codex gemini qwen opencode copilot aider goose interpreter zero\b/,
    );
  });

  it("gives its names to every adapter field in the API's document", () => {
    const { schemas } = JSON.parse(readFileSync('apps/gateway/openapi.json', 'utf8')).components;
    const fields = Object.values(schemas).flatMap(({ properties }) => properties?.adapter ?? []);
    expect(new Set(fields.map((field) => field.enum?.join()))).toEqual(new Set([ADAPTER_NAMES.toSorted().join()]));
  });

  it('imports nothing but types until an agent is loaded', () => {
    const { outputText } = ts.transpileModule(readFileSync(join(SOURCE, 'registry.ts'), 'utf8'), {
      compilerOptions: { module: ts.ModuleKind.ESNext, target: ts.ScriptTarget.ESNext },
    });
    expect(outputText).not.toMatch(/^(?:import |export .* from )/m);
  });

  it('refuses a name that it does not have, and lists the choices', async () => {
    await expect(loadAgent('constructor')).rejects.toThrow(
      /^There is no adapter named "constructor".* generic, claude/,
    );
  });
});

// `acp` is named after no program, and replaces the command with its own. Its folder has the tests of that.
describe.each([...agents].filter(([name]) => name !== 'acp'))('the definition of %s', (name, agent) => {
  let root, launches;
  beforeEach(() => ([root, launches] = [mkdtempSync(join(tmpdir(), 'belay-agent-')), []]));
  afterEach(() => {
    for (const launch of launches) launch.close();
    rmSync(root, { recursive: true });
  });

  async function prepare(argv, task?) {
    const spec = { adapter: name, argv, cwd: root, env: { HOME: root, PATH: root }, task };
    const options = { clock: new VirtualClock(), privateDir: join(root, 'private'), listener: {} };
    launches.push(await prepareLaunch(spec, options));
    return launches.at(-1);
  }

  /** The arguments, the environment and every file written, without the parts that are random. */
  async function setUpFor(grants) {
    const launch = await prepare([name], { prompt: 'Do it.', model: null, grants });
    const files = readdirSync(root, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    const texts = files.map((file) => readFileSync(join(file.parentPath, file.name), 'utf8'));
    launch.close();
    return [launch.argv.join(' '), JSON.stringify(launch.env), ...texts]
      .map((text) => text.replaceAll(/(?:launch|belay-\d+)-\w{6}|[0-9a-f]{48,}|\d{4,5}/g, ''))
      .sort();
  }

  it("is the one in its folder, and its program's name selects it", async () => {
    expect(agent).toBe((await import(`./${name}/index.js`)).default);
    expect(adapterFor([`/opt/bin/${name.toUpperCase()}`])).toBe(name);
  });

  it('gives a launch its screen and the channel that it declares', async () => {
    const { adapter, channel, warnings } = await prepare([name]);
    expect(adapter).toBe(agent.screen);
    expect(channel).toEqual({ kinds: agent.channel.reports, confirmsCommands: agent.channel.screenHidesText });
    expect(warnings.join()).not.toMatch(/without asking|screen alone/);
  });

  it('claims no channel, and adds no argument, when the command does not name it', async () => {
    expect(await prepare(['./wrapper'])).toMatchObject({ argv: ['./wrapper'], channel: { kinds: [] } });
  });

  it('warns of a release that is not known to be tested', async () => {
    const { warnings } = await prepare([name]);
    expect(warnings.filter((warning) => warning.includes('untested'))).toHaveLength(name === 'generic' ? 0 : 1);
  });

  if (agent.channel.screenHidesText) {
    it('has a channel to confirm the commands that its screen could hide', () => {
      expect(agent.channel.reports).toContain('command');
    });
  }

  if (TASK_ADAPTERS.includes(name)) {
    it("reports the end of a task's turn", async () => {
      expect((await prepare([name], { prompt: 'Do it.', model: null, grants: [] })).reportsTurns).toBe(true);
    });

    it('is set up differently for a task that may not edit', async () => {
      const writer = await setUpFor(['read', 'edit', 'command']);
      expect(await setUpFor(['read', 'edit', 'command'])).toEqual(writer);
      expect(await setUpFor(['read', 'command'])).not.toEqual(writer);
    });
  }
});

it('knows which agents can hide text', () => {
  const hiding = [...agents].filter(([, { channel }]) => channel.screenHidesText).map(([name]) => name);
  expect(hiding).toEqual(expect.arrayContaining(['codex', 'gemini', 'qwen', 'opencode', 'copilot']));
});

describe('the compiler', () => {
  const WHOLE = {
    screen: 'anyProgram',
    launch: 'null',
    channel: { reports: '[]', screenHidesText: 'false', gates: 'false', denialEndsTurn: '[]' },
    files: 'null',
    provider: 'null',
    testedRelease: { package: '"a"', version: '"1.0.0"' },
    task: { firstMessage: '() => []', withholdingFlags: { edit: 'null', command: 'null' } },
  };
  const pathsIn = (part) =>
    typeof part === 'string'
      ? []
      : Object.entries(part).flatMap(([key, value]) => [key, ...pathsIn(value).map((path) => `${key}.${path}`)]);
  const sourceOf = (part, without?, at = '') =>
    typeof part === 'string'
      ? part
      : `{ ${Object.entries(part)
          .filter(([key]) => at + key !== without)
          .map(([key, value]) => `${key}: ${sourceOf(value, without, `${at}${key}.`)}`)
          .join()} }`;
  const entry = (definition, takesTasks) =>
    `({ load: async () => ({ default: ${definition} }), takesTasks: ${takesTasks} }) satisfies RegistryEntry;`;

  const SAMPLES = {
    whole: entry(sourceOf(WHOLE), true),
    'whole, with no task': entry(sourceOf({ ...WHOLE, task: 'null' }), false),
    'a task that is not listed': entry(sourceOf(WHOLE), false),
    'a listed task that is null': entry(sourceOf({ ...WHOLE, task: 'null' }), true),
    ...Object.fromEntries(pathsIn(WHOLE).map((path) => [path, entry(sourceOf(WHOLE, path), true)])),
  };
  const errors = Object.fromEntries(Object.keys(SAMPLES).map((sample) => [sample, '']));

  // One sample on each line of a file that exists only in memory, so that the compiler starts once.
  beforeAll(() => {
    const file = join(SOURCE, 'sample.ts');
    const text = `${Object.values(SAMPLES).join('\n')}
      import { anyProgram } from '#terminal/reading/any-program';
      import type { RegistryEntry } from './registry.js';`;
    const { config } = ts.readConfigFile('tsconfig.json', ts.sys.readFile);
    const { options } = ts.convertCompilerOptionsFromJson(config.compilerOptions, process.cwd());
    const host = ts.createCompilerHost(options);
    host.readFile = (path) => (path === file ? text : ts.sys.readFile(path));
    const program = ts.createProgram([file], options, host);
    for (const { start, file: source, messageText } of program.getSemanticDiagnostics(program.getSourceFile(file))) {
      const sample = Object.keys(SAMPLES)[source.getLineAndCharacterOfPosition(start).line] ?? 'whole';
      errors[sample] += ts.flattenDiagnosticMessageText(messageText, '\n');
    }
  });

  it('takes a definition that has every part', () => {
    expect([errors.whole, errors['whole, with no task']]).toEqual(['', '']);
  });

  it.each(pathsIn(WHOLE))('refuses a definition without %s', (path) => {
    expect(errors[path]).toContain(`Property '${path.split('.').at(-1)}' is missing`);
  });

  it.each(['a task that is not listed', 'a listed task that is null'])('refuses a line with %s', (sample) => {
    expect(errors[sample]).toContain('is not assignable');
  });
});
