import { posix } from 'node:path';
import { gitSubcommandAt } from '../shell/git.js';
import type { RunStep, Step } from '../shell/steps.js';
import { baseName, nameSet, programOf, type Word } from '../shell/word.js';
import { filePartsOf } from './file-parts.js';
import { asExpected } from './in-workspace.js';
import { parseInvocation } from './invocation.js';
import type { SituatedQuestion } from './named-paths.js';
import { isInside, realPath } from './path-glob.js';

/** What the usual tools make, and make again. */
const BUILD_OUTPUT = nameSet(`node_modules dist build out target coverage tmp .tmp .cache .next .nuxt .svelte-kit .turbo
  .vite .parcel-cache .nyc_output .output storybook-static playwright-report test-results __pycache__ .pytest_cache
  .mypy_cache .ruff_cache .tox .nox .hypothesis .venv venv htmlcov .coverage .eggs .gradle _build .DS_Store`);
const BUILT_FILE = /\.(?:egg-info|py[co]|class|o|tsbuildinfo|log|tmp|bak|orig|out)$/;

const isBuilt = (name: string): boolean => BUILD_OUTPUT.has(name) || BUILT_FILE.test(name);

/** What a command removes wholesale, if anything: `output` that a build makes again, or what may be somebody's `work`. */
export function removalBy(step: RunStep, around: SituatedQuestion): 'output' | 'work' | undefined {
  const program = programOf(step.words);
  const args = step.words.slice(1);
  if (program === 'git') return gitDiscards(args) ? 'work' : undefined;
  if (program === 'find')
    return args.some(({ text }) => text === '-delete') ? (findsOutput(args) ? 'output' : 'work') : undefined;
  if (program !== 'rm') return undefined;

  const { flags, operands } = parseInvocation(program, args);
  const isFound =
    operands.length > 0 && operands.every(({ word }) => word.expansion && /^(?:\{\}|<input>)$/.test(word.text));
  if (isFound) return around.once(() => findsOnlyOutput(around.steps), findsOnlyOutput) ? 'output' : 'work';
  const isSweeping =
    flags.some(({ usual }) => usual === '-r') ||
    operands.some(
      ({ word }) =>
        word.expansion?.into === 'words' || (word.expansion && /^(?:\.?\*+|\*\.\*)$/.test(baseName(word.text))),
    );
  if (!isSweeping) return undefined;
  const files = filePartsOf([asExpected(step)], around.resolved);
  return files.every(({ path }) => path?.located && isOutput(realPath(path.key, around.resolved), around))
    ? 'output'
    : 'work';
}

function isOutput(path: string | null, { workspace, sandboxed }: SituatedQuestion): boolean {
  if (path === null || isInside(path, workspace)) return false;
  // A confined agent has a /tmp of its own.
  if (!isInside(workspace, path)) return sandboxed && /^\/tmp\/[^/*?[]+(?:\/|$)/.test(path);
  const names = posix.relative(workspace, path).split('/');
  const at = names.findIndex(isBuilt);
  // Among sources, a folder named `build` is a source too.
  return at >= 0 && (!names.slice(0, at).includes('src') || /[._]/.test(names[at] ?? ''));
}

function findsOnlyOutput(steps: readonly Step[]): boolean {
  const searches = steps.flatMap((step) =>
    step.type === 'run' && programOf(step.words) === 'find' ? [step.words] : [],
  );
  return searches.length > 0 && searches.every(findsOutput);
}

/** Whether each alternative of a search is for a name of build output. */
function findsOutput(args: readonly Word[]): boolean {
  const alternatives = args
    .map(({ text }) => text)
    .join('\0')
    .split(/\0(?:-o|-or|,)\0/);
  return alternatives.every((alternative) => {
    const [tests = ''] = alternative.split(/\0-(?:delete|exec|print)/);
    const name = /(?<!\0(?:!|-not)\0)(?<=^|\0)-i?name\0([^\0]+)/.exec(tests)?.[1];
    return name !== undefined && isBuilt(name) && !/\0(?:!|-not)\0\(/.test(tests);
  });
}

/** Whether git would overwrite changes that are not committed, or drop commits that no other name keeps. */
function gitDiscards(args: readonly Word[]): boolean {
  const at = gitSubcommandAt(args);
  const { flags, operands, mayGainFlags } = parseInvocation('git', args.slice(at));
  const has = (...names: string[]) =>
    flags.some(({ usual }) => names.some((name) => name === usual || (usual.length > 3 && name.startsWith(usual))));
  const [subcommand, ...rest] = operands.map(({ word }) => word.text);
  switch (subcommand) {
    case 'reset':
      return has('--hard', '--merge') || (mayGainFlags && !has('--soft'));
    case 'clean':
      return !has('-n');
    case 'restore':
      return !has('-S') || has('-W');
    case 'checkout': {
      const namesPaths =
        args.slice(at, -1).some(({ text }) => text === '--') ||
        rest.some((text) => /^[.:]|[*/]$|\.[a-z]+$/i.test(text));
      return (
        mayGainFlags ||
        has('-f', '-B', '-p', '--patch', '--pathspec-from-file') ||
        (!has('-b', '--orphan') && (namesPaths || rest.length > 1))
      );
    }
    case 'switch':
      return has('-f', '-C');
    case 'rm':
    case 'worktree':
      return has('-f') && !has('--cached');
    case 'submodule':
      return has('-f', '--force');
    case 'branch':
      return has('-f');
    case 'stash':
      return rest[0] === 'drop' || rest[0] === 'clear';
    case 'reflog':
      return rest[0] === 'expire' || rest[0] === 'delete';
    case 'gc':
      return has('--prune');
    case 'read-tree':
      return has('--reset');
    case 'checkout-index':
    case 'filter-branch':
    case 'filter-repo':
    case 'prune':
    case 'update-ref':
      return true;
    default:
      return false;
  }
}
