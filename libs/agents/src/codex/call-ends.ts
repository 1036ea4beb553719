import { randomUUID } from 'node:crypto';
import type { Cancel } from '#domain/clock';
import type { ActionResult } from '#domain/run/model/action';
import { question } from '#terminal';
import { NOT_RUN } from '../common/calls.js';
import { objectIn, textIn, type JsonObject } from '../common/json.js';
import type { LaunchContext } from '../common/launch.js';
import { Transcripts } from '../common/transcript.js';
import { resultOf, textsSentBy } from './rollout.js';

const POLL_MS = 250;
const OPEN_MAX = 256;
const ROLLOUTS_MAX = 256;
const FINISHED: ActionResult = { outcome: 'finished', exitCode: null };
const UNKNOWN: ActionResult = { outcome: 'unknown', exitCode: null };

interface OpenCall {
  readonly turn: unknown;
  /** A patch that is given to a shell is reported again as a patch, and the rollout has it under the command's id. */
  readonly parent: unknown;
  /** Only a command can outlive its turn. */
  readonly command: string | undefined;
  state: 'begun' | 'inDialog' | 'finished';
}

/**
 * Reports how each call ends. Codex's hooks have no exit code, and say nothing of a call that fails, is refused or is
 * left running, so this also reads its rollout files while any call is open.
 */
export class CallEnds {
  private readonly open = new Map<string, OpenCall>();
  private readonly rollouts = new Map<string, { readonly file: Transcripts; readonly subagent: boolean }>();
  private cancelPoll: Cancel | undefined;

  constructor(private readonly context: LaunchContext) {
    context.onClose(() => {
      this.cancelPoll?.();
      this.catchUp();
      for (const [id, { state }] of this.open) if (state === 'finished') this.end(id, FINISHED);
    });
  }

  /** Call with every hook's payload, before it is acted on. */
  follow({ transcript_path: path, agent_id: agent }: JsonObject): void {
    this.catchUp();
    if (typeof path !== 'string' || this.rollouts.has(path) || this.rollouts.size >= ROLLOUTS_MAX) return;
    const file = new Transcripts(this.context.place);
    file.follow(path);
    // What it holds already is the past of a conversation that was resumed or forked.
    file.newRecords();
    this.rollouts.set(path, { file, subagent: Boolean(agent) });
  }

  begun(id: string, payload: JsonObject): void {
    const [oldest] = this.open.keys();
    if (oldest !== undefined && this.open.size >= OPEN_MAX) this.open.delete(oldest);
    this.open.set(id, {
      turn: payload.turn_id,
      parent: payload.parent_tool_use_id,
      command: commandIn(payload),
      state: 'begun',
    });
    this.poll();
  }

  /** Belay has denied it, so nothing more will be heard of it. */
  forget(id: string): void {
    this.open.delete(id);
  }

  /** Takes a `PermissionRequest` that is left to a dialog. It has no id, and follows its call's `PreToolUse`. */
  inDialog(payload: JsonObject): void {
    const call = [...this.open.values()].findLast(
      ({ turn, command, state }) => state === 'begun' && turn === payload.turn_id && command === commandIn(payload),
    );
    if (call) call.state = 'inDialog';
  }

  /** Takes a `PostToolUse`. A command's exit code may reach the rollout a moment later. */
  finished(id: string, { tool_name: tool, tool_response: response, transcript_path: path }: JsonObject): void {
    const call = this.open.get(id);
    if (tool !== 'Bash') this.end(id, { outcome: objectIn(response).isError ? 'failed' : 'succeeded', exitCode: null });
    else if (call && textIn(path)) call.state = 'finished';
    else this.end(id, FINISHED);
  }

  private poll(): void {
    if (this.open.size === 0) return;
    this.cancelPoll ??= this.context.clock.after(POLL_MS, () => {
      this.cancelPoll = undefined;
      this.catchUp();
      this.poll();
    });
  }

  private catchUp(): void {
    for (const { file, subagent } of this.rollouts.values())
      for (const { payload } of file.newRecords()) this.read(objectIn(payload), subagent);
  }

  private read(record: JsonObject, subagent: boolean): void {
    if (record.type === 'item_completed') this.completed(objectIn(record.item));
    if (record.type === 'task_complete' || record.type === 'turn_aborted') this.turnEnded(record);
    for (const text of textsSentBy(record)) this.textSent(text, subagent);
  }

  private completed(item: JsonObject): void {
    const id = textIn(item.id);
    if (id === undefined || item.status === undefined) return;
    for (const [child, { parent }] of this.open) if (parent === id) this.end(child, resultOf(item));
    this.end(id, resultOf(item), textIn(item.aggregated_output));
  }

  private turnEnded({ type, turn_id: turnId }: JsonObject): void {
    for (const [id, { turn, command, state }] of this.open) {
      if (turn !== turnId) continue;
      if (state === 'finished') this.end(id, FINISHED);
      else if (state === 'inDialog' && type === 'turn_aborted') this.end(id, NOT_RUN);
      else if (command === undefined) this.end(id, UNKNOWN);
    }
  }

  private textSent(subject: string | null, subagent: boolean): void {
    const id = randomUUID();
    const sent = question('other', 'Send text to a running program', { subject });
    this.context.calls.called({ id, tool: 'write_stdin', question: sent, subagent, hold: null });
    this.context.calls.callEnded(id, UNKNOWN);
  }

  private end(id: string, result: ActionResult, printed?: string): void {
    this.open.delete(id);
    this.context.calls.callEnded(id, result, printed);
  }
}

function commandIn({ tool_name: tool, tool_input: input }: JsonObject): string | undefined {
  return tool === 'Bash' ? textIn(objectIn(input).command) : undefined;
}
