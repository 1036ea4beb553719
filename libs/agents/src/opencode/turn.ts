import type { LaunchSpec } from '#domain/launch';
import type { LaunchContext } from '../common/launch.js';
import type { CommandLine } from '../common/command-line.js';
import { listIn, objectIn, textIn, type JsonObject } from '../common/json.js';
import type { OpenCodeApi } from './api.js';
import { lacksGrant } from '../common/task.js';

/**
 * A task's turn, in a session that we make. All OpenCodes in a folder list each other's sessions, so one that the TUI
 * had made could not be told from those of the other tasks.
 */
export class OpenCodeTurn {
  private session: string | undefined;
  private isBegun = false;
  /** Counts what was heard of the session, so that a reading which was overtaken is dropped. */
  private changes = 0;

  constructor(
    private readonly spec: LaunchSpec,
    private readonly command: CommandLine,
    private readonly context: LaunchContext,
  ) {}

  /** The message is sent once at most. If that fails the agent stays idle, and so the task fails. */
  connected(api: OpenCodeApi): void {
    if (this.isBegun) {
      this.read(api);
      return;
    }
    this.isBegun = true;
    this.begin(api).catch(() => this.context.listener.turnUnfinished());
  }

  event(api: OpenCodeApi, type: string, { sessionID, status }: JsonObject): void {
    if (type !== 'session.status' || this.session === undefined || sessionID !== this.session) return;
    this.changes++;
    this.context.listener.turnUnfinished();
    if (objectIn(status).type === 'idle') this.read(api);
  }

  private async begin(api: OpenCodeApi): Promise<void> {
    const { spec, command } = this;
    // Until the TUI is up it would miss the session, and draw none of its dialogs.
    await this.context.inputShown;
    // A session's rules outrank even those of OpenCode's named agents.
    const permission = lacksGrant(spec, 'edit') ? [{ permission: 'edit', pattern: '*', action: 'deny' }] : undefined;
    const sessionID = textIn(objectIn(await api.call('POST', '/session', { permission })).id);
    if (sessionID === undefined) throw new Error('OpenCode made no session.');
    this.session = sessionID;
    await api.call('POST', '/tui/select-session', { sessionID });
    const [providerID, ...name] = (spec.task?.model ?? command.value('-m', '--model'))?.split('/') ?? [];
    await api.call('POST', `/session/${encodeURIComponent(sessionID)}/prompt_async`, {
      parts: [{ type: 'text', text: spec.task?.prompt }],
      model: providerID === undefined ? undefined : { providerID, modelID: name.join('/') },
      agent: command.value('--agent'),
    });
    if (this.changes === 0) this.context.listener.turnUnfinished();
  }

  private read(api: OpenCodeApi): void {
    const { session, changes } = this;
    if (session === undefined) return;
    api
      .call('GET', `/session/${encodeURIComponent(session)}/message?limit=1`)
      .then((messages) => {
        const { info, parts } = objectIn(listIn(messages).at(-1));
        const { role, finish, error } = objectIn(info);
        if (changes !== this.changes || role !== 'assistant' || finish !== 'stop' || error) return;
        const texts = listIn(parts)
          .map(objectIn)
          .flatMap(({ type, text }) => (type === 'text' ? (textIn(text) ?? []) : []));
        this.context.listener.turnEnded(textIn(texts.join('\n')));
      })
      // With no word of its end, the turn does not count as finished.
      .catch(() => undefined);
  }
}
