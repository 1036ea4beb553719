import { posix } from 'node:path';
import { canWrite, type Grant, GRANTS, READER_GRANTS, WRITER_GRANTS } from '../../grants.js';
import { type PlanLimits, SEND_BACKS } from './limits.js';
import { missingParamMessage, type Params } from './params.js';
import type { ValidTask, Effort, Needs, TaskRole, TaskWork } from '../model/plan.js';
import type { SpendLimits } from '../model/usage.js';

export const TASK_ID = /^[A-Za-z0-9_-]{1,64}$/;
/** A prompt and its briefing must fit in one argument of a program, which Linux caps at 128 KiB. */
export const PROMPT_BYTES_MAX = 64 * 1024;

export type KeyPath = readonly (string | number)[];

export interface TaskInput {
  readonly id: string;
  readonly agent?: string;
  readonly prompt?: string;
  readonly model?: string;
  readonly role?: TaskRole;
  readonly effort?: Effort;
  readonly instructions?: boolean;
  readonly command?: readonly string[];
  readonly shell?: string;
  readonly depends_on?: readonly string[];
  readonly needs?: Needs;
  readonly writes?: boolean;
  readonly grants?: readonly Grant[];
  readonly retry_safe?: boolean;
  readonly review?: boolean;
  readonly send_back_to?: string;
  readonly max_send_backs?: number;
  readonly cwd?: string;
  readonly env?: Readonly<Record<string, string>>;
  readonly labels?: readonly string[];
}

export interface ValidationContext {
  readonly limits: PlanLimits;
  /** The names that `agent` may have. Undefined where they are not known, and are left to the server. */
  readonly agents: readonly string[] | undefined;
  /** What keeps a task's agent from being held to a limit. Undefined where the agents are not known. */
  readonly whyUnlimited?: ((task: ValidTask, limits: SpendLimits) => string | undefined) | undefined;
  readonly params: Params;
  readonly refuse: (path: KeyPath, message: string) => void;
}

type Refuse = (field: string | KeyPath, message: string) => void;

const isSame = (one: string, other: string) => one.toLowerCase() === other.toLowerCase();

/** An id for a task that Belay adds: the one that is wanted, with a number after it if that is taken. */
export function freeId(wanted: string, tasks: readonly { readonly id: string }[], number = 1): string {
  const id = number === 1 ? wanted : `${wanted}-${number}`;
  return tasks.some((task) => isSame(task.id, id)) ? freeId(wanted, tasks, number + 1) : id;
}

export function validateTask(
  task: TaskInput,
  at: number,
  all: readonly TaskInput[],
  context: ValidationContext,
): ValidTask | undefined {
  const refuse: Refuse = (field, message) => context.refuse(['tasks', at, ...[field].flat()], message);
  const { id, needs = 'all', retry_safe: retrySafe = false } = task;
  const twin = all.slice(0, at).find((other) => isSame(other.id, id));
  if (!TASK_ID.test(id)) refuse('id', `is "${id}", and must be 1 to 64 letters, digits, _ and -`);
  else if (twin)
    refuse('id', `is "${id}", and an earlier task is "${twin.id}". Ids must differ by more than letter case`);

  const dependsOn = (task.depends_on ?? []).map((name, index) => {
    const other = all.find((each) => isSame(each.id, name));
    if (!other) refuse(['depends_on', index], `is "${name}", which is not a task of this plan`);
    else if (other === task) refuse(['depends_on', index], `is "${name}", and a task cannot depend on itself`);
    return other?.id ?? name;
  });
  const cwd = posix.normalize(task.cwd || '.').replace(/(?<=.)\/$/, '');
  if (/^(\/|~|\.\.(\/|$))/.test(cwd))
    refuse('cwd', `is "${cwd}", and must be inside the folder that the plan is run in`);

  const work = workOf(task, context, refuse);
  const grants = grantsOf(task, context.limits, refuse);
  const env = { ...(task.prompt === undefined && context.params.values), ...task.env };
  const optional = {
    ...reviewOf(task, all, refuse),
    ...(task.role && { role: task.role }),
    ...(task.effort && { effort: task.effort }),
    ...(task.instructions !== undefined && { instructions: task.instructions }),
  };
  if (optional.sendBack) dependsOn.push(optional.sendBack.to);
  return work && { id, work, dependsOn: [...new Set(dependsOn)], needs, grants, retrySafe, cwd, env, ...optional };
}

/** An agent can reject work only by a verdict. A command also does so by its exit code. */
function reviewOf(task: TaskInput, all: readonly TaskInput[], refuse: Refuse): Pick<ValidTask, 'review' | 'sendBack'> {
  const { send_back_to: name, max_send_backs: times = SEND_BACKS.usual } = task;
  const needsVerdict = name !== undefined && task.prompt !== undefined;
  const review = (task.review ?? needsVerdict) ? ({ review: true } as const) : {};
  if (name === undefined) {
    if (task.max_send_backs !== undefined) refuse('max_send_backs', 'is for a task with `send_back_to`');
    return review;
  }
  const target = all.find((each) => isSame(each.id, name));
  if (!target) refuse('send_back_to', `is "${name}", which is not a task of this plan`);
  else if (target === task) refuse('send_back_to', `is "${name}", and a task cannot send work back to itself`);
  if (needsVerdict && task.review === false)
    refuse('review', 'is false, but an agent that sends work back is a review');
  if (times < 0 || times > SEND_BACKS.max)
    refuse('max_send_backs', `is ${times}, and must be from 0 to ${SEND_BACKS.max}`);
  return { ...review, sendBack: { to: target?.id ?? name, times } };
}

function workOf(
  { agent, prompt, model, role, effort, instructions, command, shell }: TaskInput,
  context: ValidationContext,
  refuse: Refuse,
): TaskWork | undefined {
  const { params, agents } = context;
  if ([agent ?? prompt, command, shell].filter((way) => way !== undefined).length !== 1) {
    refuse([], 'needs exactly one of `agent` with `prompt`, `command` and `shell`');
    return undefined;
  }
  if (command ?? shell !== undefined) {
    const argv = command?.with(0, command[0]?.trim() ?? '') ?? ['/bin/sh', '-c', shell ?? ''];
    for (const [key, value] of Object.entries({ model, role, effort, instructions }))
      if (value !== undefined) refuse(key, 'is for a task with an `agent`');
    if (!argv[0]) refuse('command', 'must start with a program');
    params.useThoseReadBy(argv.join(' '));
    return { argv };
  }
  const filled = params.fill(prompt ?? '', (name) => refuse('prompt', missingParamMessage(name)));
  const bytes = new TextEncoder().encode(filled).length;
  if (!filled.trim()) refuse('prompt', prompt === undefined ? 'is missing' : 'may not be blank');
  if (bytes > PROMPT_BYTES_MAX) refuse('prompt', `has ${bytes} bytes, and may have at most ${PROMPT_BYTES_MAX}`);
  const known = agents ? agents.find((name) => isSame(name, agent ?? '')) : agent;
  if (agent === undefined) refuse('agent', 'is missing');
  else if (known === undefined) refuse('agent', `is "${agent}", and must be one of ${agents?.join(', ') ?? ''}`);
  return { agent: (known ?? '').toLowerCase(), prompt: filled, model: model ?? null };
}

/** By default an agent may only read. A command counts as writing, since nothing is known of what it does. */
function grantsOf({ grants: named, writes, prompt }: TaskInput, limits: PlanLimits, refuse: Refuse): Grant[] {
  const grants = named ?? ((writes ?? prompt === undefined) ? WRITER_GRANTS : READER_GRANTS);
  if (named && writes !== undefined && canWrite(named) !== writes) {
    refuse('writes', `is ${String(writes)}, but the grants ${writes ? 'name nothing that writes' : 'let it write'}`);
  }
  const excess = grants.filter((grant) => !limits.grants.includes(grant));
  if (excess.length > 0) {
    const allowed = limits.grants.join(', ') || 'nothing';
    refuse(
      named ? 'grants' : 'writes',
      `asks for ${excess.join(', ')}, and \`plans.grants\` in the config allows only ${allowed}`,
    );
  }
  return GRANTS.filter((grant) => grants.includes(grant));
}
