import fc from 'fast-check';

/** Each reads an answer into `$a`. A `key` reader wants one character, and a `line` reader all up to the Enter. */
const SHELL_READERS = [
  { wants: 'line', inLineMode: true, code: 'IFS= read -r a' },
  { wants: 'line', inLineMode: true, code: 'IFS= read -r -t 600 a' },
  { wants: 'line', inLineMode: true, code: `a=$(sh -c 'IFS= read -r a; printf %s "$a"')` },
  { wants: 'line', inLineMode: true, code: 'a=$(head -n 1 </dev/tty | cat)' },
  { wants: 'key', inLineMode: true, code: 'a=$(head -c 1)' },
  { wants: 'key', inLineMode: true, code: 'a=$(dd bs=1 count=1 status=none)' },
  { wants: 'line', code: 'stty -icanon; IFS= read -r a; stty icanon' },
  { wants: 'line', code: 'IFS= read -r -e -p "$question" a', prints: true },
  { wants: 'key', code: 'IFS= read -r -n 1 a' },
  { wants: 'key', code: 'IFS= read -r -s -n 1 -t 600 a' },
  { wants: 'key', code: 'stty raw -echo; a=$(dd bs=64 count=1 status=none); stty -raw echo' },
];

/** These keep listening between questions, and hand the next one whatever came in the meantime. */
const NODE_READERS = [
  { wants: 'key', code: 'await key()' },
  { wants: 'key', code: 'await key().then((got) => (print(got), got))' },
  { wants: 'line', code: 'await editedLine()' },
  { wants: 'line', code: 'await readline(question)', prints: true },
];

const NODE_PRELUDE = String.raw`
import { appendFileSync } from 'node:fs';
import { createInterface } from 'node:readline/promises';
import { setTimeout as sleep } from 'node:timers/promises';
const print = (text) => process.stdout.write(text);
const keys = [];
let wake, question;
const listen = (bytes) => (keys.push(...String(bytes)), wake?.());
const start = () => process.stdin.setRawMode(true).on('data', listen).resume();
async function key() {
  while (keys.length === 0) await new Promise((resolve) => (wake = resolve));
  return keys.shift();
}
async function editedLine(line = '') {
  for (let got; (got = await key()) !== '\r'; line += got) print(got);
  return line;
}
async function readline(text) {
  process.stdin.off('data', listen);
  const reader = createInterface({ input: process.stdin, output: process.stdout });
  const line = keys.splice(0).join('') + (await reader.question(text));
  reader.close();
  start();
  return line;
}
start();
`;

const questionOf = (readers) =>
  fc.record({
    reader: fc.constantFrom(...readers),
    verb: fc.constantFrom('Keep', 'Drop', 'Ask'),
    hint: fc.constantFrom('[y/N]', '[Y/n]', '(yes/no)'),
    /** Between the question and the read. */
    lateMs: fc.constantFrom(0, 0, 150),
    /** Silence after the read. */
    pauseMs: fc.constantFrom(0, 30, 400),
    /** It asks the terminal something first, and never reads the reply. */
    leavesReply: fc.boolean(),
  });

/** Each program logs a line for each answer that it reads to the file that is its argument, and last all that is left. */
const LANGUAGES = {
  bash: {
    readers: SHELL_READERS,
    write: (questions) => [
      ...questions.flatMap(({ text, reader, lateMs, pauseMs, leavesReply }) => [
        `question='${text} '`,
        // Outside line mode a program takes the reply for its answer at once, on any terminal.
        leavesReply && reader.inLineMode ? String.raw`printf '\033[c'; sleep 0.1` : '',
        reader.prints ? '' : 'printf %s "$question"',
        lateMs ? `sleep ${lateMs / 1000}` : '',
        reader.code,
        String.raw`printf '%q\n' "$a" >>"$1"`,
        pauseMs ? `sleep ${pauseMs / 1000}` : '',
        'echo',
      ]),
      String.raw`stty raw min 0 time 3; echo "left:$(od -An -c)" >>"$1"`,
    ],
  },
  node: {
    readers: NODE_READERS,
    write: (questions) => [
      NODE_PRELUDE,
      ...questions.flatMap(({ text, reader, lateMs, pauseMs }) => [
        `question = '${text} ';`,
        reader.prints ? '' : 'print(question);',
        `await sleep(${lateMs});`,
        String.raw`appendFileSync(process.argv[2], (${reader.code}) + '\n');`,
        `await sleep(${pauseMs});`,
        String.raw`print('\r\n');`,
      ]),
      String.raw`await sleep(300); appendFileSync(process.argv[2], 'left:' + keys.join('') + '\n'); process.exit();`,
    ],
  },
};

/** Small programs that ask yes or no, and read the answers in different ways. */
export function generatedReaders(language, { seed, count }) {
  const { readers, write } = LANGUAGES[language];
  const programs = fc.array(questionOf(readers), { minLength: 6, maxLength: 6 });
  return fc.sample(programs, { seed, numRuns: count, unbiased: true }).map((drawn, number) => {
    const questions = drawn.map((each, index) => ({ ...each, text: `${each.verb} item ${index}? ${each.hint}` }));
    const file = `reader-${number}.${language === 'node' ? 'mjs' : 'sh'}`;
    return { language, file, questions, source: write(questions).filter(Boolean).join('\n') };
  });
}
