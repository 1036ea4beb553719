import { inlineCodeAt } from '../shell/interpreters.js';
import { optionsNamed, readArguments } from '../shell/options.js';
import { isShell, scriptFileAt } from '../shell/shells.js';
import type { RunStep, Step } from '../shell/steps.js';
import { baseName, nameSet, programOf, type Word } from '../shell/word.js';
import type { Trait } from './policy.js';
import type { SituatedQuestion } from './named-paths.js';
import { removalBy } from './removals.js';

const DOWNLOADERS = nameSet('curl wget fetch http https xh aria2c nc ncat');
const INTERPRETERS = nameSet('python node perl ruby php lua deno bun source .');

/** Those that neither send the request elsewhere nor choose a file to write, but for `-o`. */
const CURL_OPTIONS = `s S f i I v k L N G g 4 6 X= H= d= F= m= w= o= u= A= b= silent show-error fail fail-with-body include
  head verbose insecure location no-buffer get globoff compressed request= header= data= data-raw= data-binary=
  data-urlencode= json= form= max-time= connect-timeout= retry= retry-delay= retry-connrefused retry-all-errors
  write-out= output= user= user-agent= cookie=`;
const LOOPBACK = /^(?:https?:\/\/)?(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\])(?::\d+)?(?:\/|$)/;

/** For each trait that a rule can match, whether a simple command has it. */
export const HAS_TRAIT: Readonly<Record<Trait, (step: RunStep, around: SituatedQuestion) => boolean>> = {
  discards_work: (step, around) => removalBy(step, around) === 'work',
  removes_build_output: (step, around) => removalBy(step, around) === 'output',
  runs_download: ({ words }, { steps, once }) =>
    runsDownload(
      words,
      once(() => downloadsIn(steps), downloadsIn),
    ),
  loopback_request: ({ words }) => requestsLoopback(words),
};

/** The names under which a command may save what it downloads. Undefined if it downloads nothing. */
function downloadsIn(steps: readonly Step[]): ReadonlySet<string> | undefined {
  const downloads = steps.flatMap((step) =>
    step.type === 'run' && DOWNLOADERS.has(programOf(step.words)) ? [step.words] : [],
  );
  if (downloads.length === 0) return undefined;
  const saved = steps.flatMap((step) => (step.type === 'write' ? [step.target] : []));
  const named = [...downloads.filter((each) => !requestsLoopback(each)).flatMap((each) => each.slice(1)), ...saved];
  return new Set(named.map(({ text }) => baseName(text.replace(/^--[\w-]+=|[?#].*/gs, ''))));
}

/** Whether it runs code from its input or an expansion beside a download, or runs a file that the download names. */
function runsDownload(words: readonly Word[], downloaded: ReadonlySet<string> | undefined): boolean {
  const program = programOf(words);
  const args = words.slice(1);
  if (!downloaded || DOWNLOADERS.has(program)) return false;
  if (!isShell(program) && !INTERPRETERS.has(program))
    return words[0]?.text.includes('/') === true && downloaded.has(baseName(words[0].text));

  const readsInput = isShell(program)
    ? scriptFileAt(program, args) === undefined && !args.some(({ text }) => /^-\w*c/.test(text))
    : inlineCodeAt(program, args) !== undefined;
  const script = args.find(({ text }) => !text.startsWith('-'));
  return (
    readsInput || (script !== undefined && (script.expansion !== undefined || downloaded.has(baseName(script.text))))
  );
}

function requestsLoopback([name, ...args]: readonly Word[]): boolean {
  if (name?.text !== 'curl') return false;
  const given = readArguments(args, CURL_OPTIONS, true);
  const isLocal = ({ text, expansion }: Word) =>
    expansion
      ? expansion.into !== 'words' && LOOPBACK.exec(expansion.lead)?.[0].endsWith('/') === true
      : LOOPBACK.test(text);
  const writesNothing =
    optionsNamed(given, 'o output').every(({ value }) => value?.text === '/dev/null') &&
    optionsNamed(given, 'w write-out').every(
      ({ value }) => value && !value.expansion && !/^@|%output/.test(value.text),
    );
  return given.certain && writesNothing && given.operands.length > 0 && given.operands.every(isLocal);
}
