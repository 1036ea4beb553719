import type { AdapterName } from '#domain/adapter-names';
import type { LaunchSpec } from '#domain/launch';
import { GRANTS, type Grant } from '#domain/grants';

type Flags = (message: string) => string[];

const afterOptions: Flags = (message) => ['--', message];
const FIRST_MESSAGE: Partial<Record<AdapterName, Flags>> = {
  claude: afterOptions,
  codex: afterOptions,
  gemini: (message) => [`--prompt-interactive=${message}`],
  qwen: (message) => [`--prompt-interactive=${message}`],
  copilot: (message) => [`--interactive=${message}`],
  // It does not submit a message that ends in a word which it offers to complete.
  opencode: (message) => [`--prompt=${message} `],
};

/** For a task without a grant. These add to the user's own lists, and outrank whatever those allow. */
const WITHOUT: Partial<Record<AdapterName, Partial<Record<Grant, string>>>> = {
  claude: { edit: '--disallowedTools=Edit,Write,NotebookEdit' },
  qwen: { edit: '--exclude-tools=edit,write_file' },
  // A hook can make Copilot ask about a command that the user allows, but in a dialog that the adapter cannot read.
  copilot: { edit: '--deny-tool=write', command: '--deny-tool=shell' },
};

const LEAD_IN = 'Your task:\n';

export function isAgentTask({ task }: LaunchSpec): boolean {
  return Boolean(task?.prompt);
}

/** Whether this is an agent's task that was not granted that. */
export function lacksGrant({ task }: LaunchSpec, grant: Grant): boolean {
  return Boolean(task?.prompt && !task.grants.includes(grant));
}

/** The words that end the command line of an agent's task. */
export function taskArguments(spec: LaunchSpec): string[] {
  const { task, adapter } = spec;
  if (!task?.prompt) return [];
  const { prompt } = task;
  const model = task.model === null ? [] : [`--model=${task.model}`];
  const firstMessage = FIRST_MESSAGE[adapter];
  if (!firstMessage) return [...model, prompt.startsWith('-') ? LEAD_IN + prompt : prompt];
  const bounds = GRANTS.filter((grant) => lacksGrant(spec, grant)).flatMap((grant) => WITHOUT[adapter]?.[grant] ?? []);
  // A leading sign can start a command of the agent's or a shell's, and a lone word can be a subcommand.
  const isPlain = /^[\p{L}\p{N}]\S*\s+\S/u.test(prompt);
  return [...model, ...bounds, ...firstMessage(isPlain ? prompt : LEAD_IN + prompt)];
}
