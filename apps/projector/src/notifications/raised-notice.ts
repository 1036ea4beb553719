import { alerts, stillMatters } from '#domain/projections/alerts';
import { type Notice, notices } from '#domain/projections/notices';
import { outcomes } from '#domain/projections/outcomes';
import { type PromptView, promptView } from '#domain/projections/views/views';
import type { Envelope } from '#domain/run/model/envelope';
import { promptOf, type Run, sessionOf } from '#domain/run/model/state';
import { answersFromNotice, type NoticeAnswers } from '#domain/webhooks/answers';
import { alertMessage, type Message, messageFor, outcomeMessage, projectOf } from '#domain/webhooks/message';

export interface RaisedNotice {
  /** What it is claimed under. */
  readonly id: string;
  readonly runId: string;
  readonly at: string;
  readonly message: (base: string | undefined) => Message;
  /** Whether it is still worth sending, if no projector ran when it was raised. */
  readonly stillMatters: (run: Run) => boolean;
  readonly answers?: () => NoticeAnswers | undefined;
}

/** The notice that an event raises, if any: of a prompt that needs a person, of trouble, or of an outcome. */
export function noticeRaisedBy(event: Envelope, before: Run | undefined, after: Run): RaisedNotice | undefined {
  const { at, runId } = event;
  const named = (message: Message) => ({ ...message, project: projectOf(after, message.about?.agentId) });
  const notice = notices.handle(event, before, after);
  if (notice) {
    return {
      id: notice.promptId,
      runId,
      at,
      message: (base) => named(messageFor(notice, at, base)),
      stillMatters: (run) => viewOf(notice, run)?.status === 'pending',
      answers() {
        const view = viewOf(notice, after);
        return view && answersFromNotice(view);
      },
    };
  }
  const alert = alerts.handle(event, before, after);
  if (alert) {
    const message = (base: string | undefined) => named(alertMessage(alert, at, base));
    return { id: alert.id, runId, at, message, stillMatters: (run) => stillMatters(alert, run) };
  }
  const outcome = outcomes.handle(event, before, after);
  if (!outcome) return undefined;
  const message = (base: string | undefined) => named(outcomeMessage(outcome, at, base));
  return { id: outcome.id, runId, at, message, stillMatters: () => false };
}

function viewOf({ agentId, promptId }: Notice, run: Run): PromptView | undefined {
  const session = sessionOf(run, agentId);
  const prompt = promptOf(session, promptId);
  return session && prompt && promptView(run, session, prompt, { uncut: true });
}
