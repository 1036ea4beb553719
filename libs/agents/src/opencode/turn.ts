import type { LaunchSpec } from '#domain/launch';
import { serviceLog } from '#platform/log';
import { logFailure } from '#platform/retry';
import type { LaunchContext } from '../common/launch.js';
import type { CommandLine } from '../common/command-line.js';
import { listIn, objectIn, textIn, type JsonObject } from '../common/json.js';
import type { OpenCodeApi } from './api.js';
import { lacksGrant } from '../common/task.js';

const log = serviceLog('runner');

/**
 * Runs a task's turn in a session that Belay creates. Every OpenCode in a folder lists the others' sessions, so one
 * that the TUI created could not be told apart from those of other tasks.
 */
export class OpenCodeTurn {
  private session: string | undefined;
  private isBegun: boolean;
  /** Counts the session's changes of status, so that a response from before the latest one is dropped. */
  private changes = 0;

  constructor(
    private readonly spec: LaunchSpec,
    private readonly command: CommandLine,
    private readonly context: LaunchContext,
  ) {
    this.isBegun = context.notes.get('isTaskBegun') ?? false;
    this.session = context.notes.get('turnSession');
  }

  /** The task's prompt is sent once at most. If that fails the agent stays idle, and so the task fails. */
  connected(api: OpenCodeApi): void {
    if (this.isBegun || !this.spec.task) return this.reportIfEnded(api);
    this.isBegun = true;
    this.begin(api).catch((error: unknown) => {
      logFailure(log, 'Giving OpenCode its task', 'info')(error);
      this.context.listener.turnUnfinished();
    });
  }

  event(api: OpenCodeApi, type: string, { sessionID, status }: JsonObject): void {
    // With no task the TUI makes the session, which is at work before any of its sub-agents.
    if (type === 'session.status' && !this.spec.task)
      this.context.notes.set('turnSession', (this.session ??= textIn(sessionID)));
    if (type !== 'session.status' || this.session === undefined || sessionID !== this.session) return;
    this.changes++;
    this.context.listener.turnUnfinished();
    if (objectIn(status).type === 'idle') this.reportIfEnded(api);
  }

  private async begin(api: OpenCodeApi): Promise<void> {
    const { spec, command } = this;
    // Until the TUI is up it would miss the session, and draw none of its dialogs.
    await this.context.inputShown;
    // A session's rules outrank even those of OpenCode's named agents.
    const permission = lacksGrant(spec, 'edit') ? [{ permission: 'edit', pattern: '*', action: 'deny' }] : undefined;
    const sessionID = textIn(objectIn(await api.call('POST', '/session', { permission })).id);
    if (sessionID === undefined) throw new Error('OpenCode did not create a session.');
    this.session = sessionID;
    this.context.notes.set('turnSession', sessionID);
    this.context.notes.set('isTaskBegun', true);
    await api.call('POST', '/tui/select-session', { sessionID });
    const [providerID, ...name] = (spec.task?.model ?? command.value('-m', '--model'))?.split('/') ?? [];
    await api.call('POST', `/session/${encodeURIComponent(sessionID)}/prompt_async`, {
      parts: [{ type: 'text', text: spec.task?.prompt }],
      model: providerID === undefined ? undefined : { providerID, modelID: name.join('/') },
      agent: command.value('--agent'),
    });
    if (this.changes === 0) this.context.listener.turnUnfinished();
  }

  private reportIfEnded(api: OpenCodeApi): void {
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
      // The turn then stays unfinished.
      .catch(logFailure(log, "Reading OpenCode's last message"));
  }
}
