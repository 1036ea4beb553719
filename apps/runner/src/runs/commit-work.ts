import { displayLine } from '#domain/redaction/display';
import type { CommitRequest, CommitResult } from '#domain/run/model/plan-branch';
import { describeError } from '#platform/errors';
import type { RunnerPorts } from '../ports/runner-ports.js';
import type { AgentSession } from '../sessions/agent-session.js';

const FILES_LISTED = 20;
const TEXT_CHARS = 300;

/** Commits a plan's work, and says what came of that in terms that the journal may hold. Never rejects. */
export async function commitAndDescribe(
  request: CommitRequest,
  sessions: readonly AgentSession[],
  { workspaces }: Pick<RunnerPorts, 'workspaces'>,
): Promise<CommitResult> {
  const shown = (text: string) =>
    displayLine(
      sessions.reduce((redacted, { secrets }) => secrets.redactor.redact(redacted), text),
      TEXT_CHARS,
    );
  try {
    const made = await workspaces.commit(request);
    const changes = made?.changes.slice(0, FILES_LISTED).map((change) => ({ ...change, path: shown(change.path) }));
    return { branch: made && { ...made, changes: changes ?? [] }, problem: null };
  } catch (error) {
    return { branch: null, problem: shown(describeError(error)) };
  }
}
