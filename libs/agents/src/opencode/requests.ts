import type { Choice, Question } from '#domain/question';
import { patching, withChanges } from '../common/changes.js';
import { listIn, objectIn, textIn, type JsonObject } from '../common/json.js';
import type { LaunchContext } from '../common/launch.js';
import { DENIAL_MESSAGE, exactQuestion, pathsQuestion } from '../common/questions.js';
import { mcpQuestion } from './tools.js';

interface RunningCall {
  readonly tool: string;
  readonly question: Question;
}

/** The calls that the plugin has reported and that have not ended, by id. */
export type RunningCalls = Map<string, RunningCall>;

/** What is known of a permission request besides itself. */
interface Known {
  readonly call: RunningCall | undefined;
  /** The call's arguments, where no plugin has reported the call. */
  readonly input?: JsonObject | undefined;
  readonly mcpServers: readonly string[];
}

/** Some providers number their calls from zero, so two sessions can use one id at once. */
export const callIdOf = ({ sessionID, callID }: JsonObject): string =>
  `${textIn(sessionID) ?? ''}/${textIn(callID) ?? ''}`;

export function callIdOfRequest({ sessionID, tool }: JsonObject): string | undefined {
  const { callID } = objectIn(tool);
  return callID === undefined ? undefined : callIdOf({ sessionID, callID });
}

/** A rejection ends the turn unless it has a message. */
export const replyOf = (choice: Choice, message = DENIAL_MESSAGE): JsonObject =>
  choice === 'allow' ? { reply: 'once' } : { reply: 'reject', message };

/** What a permission request asks. Undefined if that is unknown, or if its dialog could not be told to be this one. */
export function requestQuestion(
  asked: JsonObject,
  { call, input, mcpServers }: Known,
  { ifOtherFolder, headless }: LaunchContext,
): Question | undefined {
  const permission = textIn(asked.permission) ?? '';
  const metadata = objectIn(asked.metadata);
  if (permission === 'external_directory') {
    // For a read, the folder adds nothing to the path. Any other use of it is for a person to allow.
    if (call?.tool === 'read') return call.question;
    const folders = listIn(metadata.directories ?? [metadata.parentDir]);
    const question = pathsQuestion('trust', folders.map(absolute));
    return question && { ...question, exact: false };
  }
  const isWholeCall = permission === call?.tool || (permission === 'edit' && call?.question.kind === 'edit');
  if (call && isWholeCall) {
    const hasKnownDialog = call.tool === 'read' || !['read', 'other'].includes(call.question.kind);
    return headless || hasKnownDialog ? call.question : undefined;
  }
  if (permission === 'bash') {
    // Only the call's arguments say where it runs.
    return exactQuestion('command', textIn(metadata.command), {
      exact: input !== undefined,
      directory: ifOtherFolder(input?.workdir),
    });
  }
  if (permission === 'webfetch') return exactQuestion('fetch', textIn(metadata.url));
  if (permission === 'edit') {
    const patched = listIn(metadata.files).map(objectIn);
    const paths = patched.flatMap(({ filePath, movePath }) => (movePath ? [filePath, movePath] : [filePath]));
    const question = pathsQuestion('edit', (patched.length > 0 ? paths : [metadata.filepath]).map(absolute));
    return withChanges(question, patching(metadata.diff));
  }
  return mcpQuestion(permission, mcpServers, input);
}

function absolute(path: unknown): string | undefined {
  return typeof path === 'string' && path.startsWith('/') ? path : undefined;
}
