/** What `--help` says of each command, as statements such as `belay run --adapter = "claude"`. Prose is left out. */
export async function commandsOf(user, path = []) {
  const { stdout, stderr, code } = await user.belay([...path, '--help']);
  const command = ['belay', ...path].join(' ');
  if (code !== 0) throw new Error(`${command} --help failed: ${stderr}`);
  const [statements, below] = [[], []];
  let position = 0;
  for (const { heading, term, text } of entriesIn(stdout)) {
    if (heading === 'Options') statements.push(...ofOption(command, term, text));
    else if (heading === 'Arguments') statements.push(...ofValues(`${command} argument ${++position}`, text));
    else if (!['Global Options', 'Examples'].includes(heading) && !term.startsWith('help')) {
      const [names, ...parts] = term.split(' ');
      statements.push(...names.split('|').flatMap((name) => ofArguments(`${command} ${name}`, parts)));
      below.push([...path, names.split('|')[0]]);
    }
  }
  for (const subcommand of below) statements.push(...(await commandsOf(user, subcommand)));
  return statements;
}

function entriesIn(help) {
  return Array.from(help.matchAll(/^(\S.*):\n((?: {2}.*\n)+)/gm)).flatMap(([, heading, lines]) =>
    lines.split(/\n(?= {2}\S)/).map((entry) => {
      const [term, ...text] = entry.trim().split(/\s{2,}/);
      return { heading, term, text: text.join(' ') };
    }),
  );
}

/** One statement for each count, so that an argument may be added only if it is optional. */
function ofArguments(command, parts) {
  const args = parts.filter((part) => part !== '[options]');
  const least = args.filter((arg) => arg.startsWith('<')).length;
  const counts = Array.from({ length: args.length - least + 1 }, (_, more) => least + more);
  if (args.at(-1)?.includes('...')) counts.push('any more');
  return counts.map((count) => `${command} takes ${count} arguments`);
}

function ofOption(command, term, text) {
  const value = /[<[]/.test(term) ? 'takes a value' : 'takes no value';
  return term
    .match(/(?<=^| )-[\w-]+/g)
    .flatMap((flag) => [`${command} ${flag} ${value}`, ...ofValues(`${command} ${flag}`, text)]);
}

function ofValues(subject, text) {
  const choices = /choices: ((?:"[^"]*"(?:, )?)+)/.exec(text)?.[1].match(/"[^"]*"/g) ?? [];
  const preset = /default: ("[^"]*"|\d+|true|false)[,)]/.exec(text)?.[1];
  const variable = /env: (\w+)/.exec(text)?.[1];
  return [
    ...choices.map((choice) => `${subject} = ${choice}`),
    ...(preset ? [`${subject} defaults to ${preset}`] : []),
    ...(variable ? [`${subject} reads ${variable}`] : []),
  ];
}
