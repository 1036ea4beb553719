import { ownProgramAt } from '#domain/shell/package-runners';
import { programOf } from '#domain/shell/word';
import type { FoundAgent } from './find-agents.js';
import { WITHOUT_ADAPTER } from './known-agents.js';

/** Besides those with its name, the variables that decide how an agent is set up. No credential does. */
const SETTING = /HOME|CONFIG|XDG_|PROXY|NODE_OPTIONS/i;
const CREDENTIAL = /KEY|TOKEN|SECRET|PASSWORD/;

/** The warning for a launch in which Belay cannot add its flags and variables to the agent's command. */
export function whyUnreachable(found: readonly FoundAgent[], adapter: string): string | undefined {
  const [agent] = found;
  if (!agent) return undefined;
  const names = [...new Set(found.map(({ name }) => name))].join(' and ');
  const why =
    found.length > 1
      ? `The command starts ${found.length} agents, and Belay can set up only one. Give each a run, or a task of a plan.`
      : causeAndFix(agent, adapter);
  return why && `Belay cannot set up ${names}, so it sees only the screen, and no tool calls. ${why}`;
}

function causeAndFix(agent: FoundAgent, adapter: string): string | undefined {
  const { name, obstacle, words, argv, around } = agent;
  const by = `\`${obstacle?.program ?? ''}\``;
  if (obstacle?.kind === 'elsewhere')
    return `${by} runs it as another user or in another place, out of reach of Belay's hook. Run Belay there too, with the agent as its command.`;
  if (obstacle?.kind === 'built')
    return `${by} puts its command together as it runs. Start the agent with a plain command.`;

  const at = ownProgramAt(words);
  const unknown = words.find(({ expansion, text }, index) =>
    expansion?.into === 'words'
      ? index > at || argv[index] === text
      : expansion && index === at && argv[index] === text,
  );
  if (unknown)
    return `Only the shell will know what ${unknown.text} becomes. Write it out, or put an argument in double quotes.`;
  if (around.cwd === null) return 'Only the shell will know its folder. Start Belay there, or write the folder out.';
  const matters = (each: string) => (SETTING.test(each) || each.includes(name.toUpperCase())) && !CREDENTIAL.test(each);
  const variable = Object.keys(around.env).find((each) => around.env[each] === null && matters(each));
  if (variable !== undefined) return `Only the shell will know the value of ${variable}. Set it before Belay starts.`;
  if (programOf(words) === 'npm' && !argv.slice(0, at).includes('--'))
    return "npm would take Belay's flags for its own. Use npx, or put -- before the package.";

  if (adapter === name) return undefined;
  return obstacle
    ? `Belay cannot tell what ${by} changes. If it leaves the agent's settings and arguments alone, add --adapter ${name}.`
    : `It runs under the adapter ${adapter}. Use --adapter ${name}, or "adapter: ${name}" in the config.`;
}

export function withoutAdapterWarning(name: string): string {
  const acp = WITHOUT_ADAPTER.get(name);
  const fix = acp ? ` Run it over ACP instead: belay run --adapter acp -- ${name} ${acp}` : '';
  return `Belay has no adapter for ${name}, so it sees none of its tool calls and may miss its prompts.${fix}`;
}

export function withoutGateWarning(name: string): string {
  return `Belay sees only the prompts of ${name}, and not its tool calls, so a deny holds only for what it asks about.`;
}
