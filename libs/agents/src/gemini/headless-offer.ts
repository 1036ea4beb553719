import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { textIn, type JsonObject } from '../common/json.js';
import type { LaunchContext } from '../common/launch.js';
import type { ApprovalMode } from './approval-mode.js';
import { listed } from './arguments.js';
import { readOwnRules } from './own-rules.js';
import type { Settings } from './settings.js';
import { SHELL_TOOL } from './tools.js';

/** In each mode, the tools that Gemini asks about in its terminal interface, and hides from the model without one. */
const HIDDEN: ReadonlyMap<string, readonly string[]> = new Map([
  ['default', [SHELL_TOOL, 'write_file', 'replace', 'web_fetch']],
  ['auto_edit', [SHELL_TOOL]],
]);

export interface Offer {
  readonly flags: readonly string[];
  readonly warnings: readonly string[];
  /** The arguments with which Gemini will run a call once Belay allows it. Undefined if the user's own rules decide. */
  permit(tool: string, input: JsonObject): JsonObject | undefined;
}

/**
 * Offers a headless Gemini the tools that it would hide. The rule that allows them matches only a secret, which the
 * hook adds to the arguments of a call that was allowed. So if the hook does not run, Gemini refuses every such call.
 */
export async function offerTools(
  { command, mode }: ApprovalMode,
  settings: Settings,
  cwd: string,
  context: LaunchContext,
  toolServer?: string,
): Promise<Offer | undefined> {
  const given = listed(command, '--policy');
  // The flag takes the place of the user's own folder, which must then be named too.
  const usual = given.length > 0 ? [] : [join(settings.folder, 'policies')];
  const own = await readOwnRules(command, settings, [...given, ...usual], cwd);
  const tools = (HIDDEN.get(mode) ?? []).filter((tool) => !own.govern(tool));
  if (tools.length === 0 && !toolServer) return undefined;

  const secret = context.notes.once('permit', () => `belay-${randomBytes(16).toString('hex')}`);
  const rules = [tools.length > 0 && ruleFor(tools, secret), toolServer && ruleForServer(toolServer)];
  const paths = [...usual, await context.privateFile('offer.toml', rules.filter(Boolean).join('\n'))];
  const replaced = given.length > 0 ? undefined : settings.get('policyPaths');
  if (replaced) return declined(`Give the policyPaths of ${replaced.file} with --policy.`);
  const split = paths.find((path) => path.includes(','));
  if (split) return declined(`Gemini cannot take the path ${split} with --policy. Use a folder with no comma.`);
  return {
    flags: paths.map((path) => `--policy=${path}`),
    warnings: [],
    permit(tool, input) {
      if (!tools.includes(tool)) return undefined;
      if (tool !== SHELL_TOOL) return { ...input, permit: secret };
      const isUsersOwn = own.allowCommand(textIn(input.command) ?? '') && !JSON.stringify(input).includes(secret);
      // Gemini judges each part of a command by itself, and passes on only its folder. It resolves `..` unseen.
      return isUsersOwn ? undefined : { ...input, dir_path: `${textIn(input.dir_path) ?? '.'}/${secret}/..` };
    },
  };
}

function declined(fix: string): Offer {
  const warning = `Belay could not offer Gemini its shell, edit and fetch tools, so it has only those that its own rules allow. ${fix}`;
  return { flags: [], warnings: [warning], permit: () => undefined };
}

/** Belay's own tools need no secret, since Belay judges what they do even if the hook does not run. */
function ruleForServer(name: string): string {
  return `[[rule]]
mcpName = "${name}"
toolName = "*"
decision = "allow"
priority = 0
modes = ["default", "autoEdit"]
`;
}

/** Of two rules with the lowest priority the first applies, so this file must come after the user's. */
function ruleFor(tools: readonly string[], secret: string): string {
  return `[[rule]]
toolName = ${JSON.stringify(tools)}
argsPattern = "${secret}"
decision = "allow"
priority = 0
modes = ["default", "autoEdit"]
allowRedirection = true
allowCommandSubstitution = true
`;
}
