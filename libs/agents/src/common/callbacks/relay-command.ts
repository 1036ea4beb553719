import type { Question } from '#domain/question';
import type { LaunchContext } from '../launch.js';
import { serveCallbacks } from './server.js';
import type { JsonObject } from '../json.js';
import { serveTurnCallbacks, type ReadTurn } from './turns.js';
import { findProgram } from '#platform/find-program';

/** How long a hook waits for its reply. A prompt may wait on a person for days. */
const RELAY_DEADLINE_S = 7 * 24 * 3600;
/** For the agent's own limit on a hook that holds a call. An agent runs the call at its limit, so ours comes first. */
export const HOLDING_HOOK_TIMEOUT_S = RELAY_DEADLINE_S + 3600;

const BLOCKED = 'Belay could not judge this call, so it was not run.';

/**
 * Posts its input to the URL, prints the reply, and only then exits with 0. It runs for every tool call, and bash
 * starts in a twentieth of Node's time. A reply counts only with its newline, since one that was cut would be ignored.
 */
const relay = ({ port, pathname }: URL, deadlineS: number) => String.raw`LC_ALL=C
body=$(command -p cat) && exec 3<>/dev/tcp/127.0.0.1/${port} || return
printf 'POST %s HTTP/1.0\r\ncontent-length: %d\r\n\r\n%s' ${pathname} "${'$'}{#body}" "$body" >&3 || return
read -r -t ${deadlineS} _ status _ <&3 && [[ $status == 200 ]] || return
while read -r -t 10 line <&3 && [[ $line != $'\r' ]]; do :; done
read -r -t 10 reply <&3 || return
if [[ $reply == '{"veto":"'*'"}' ]]; then
  reason=${'$'}{reply:9:${'$'}{#reply}-11} quote='"'
  trap 'exit 2' EXIT
  printf %b "${'$'}{reason//\\$quote/$quote}" >&2
  exit 2
fi
printf %s "$reply" || return
trap - EXIT
exit 0
`;

/**
 * A reply with which the relay exits with 2 and gives the reason on stderr. Unlike JSON on stdout, that cannot be spoilt
 * by what a start-up file of the agent's shell prints.
 */
export const veto = (reason: string): JsonObject => ({ veto: reason });

const shellQuoted = (word: string): string => `'${word.replaceAll("'", String.raw`'\''`)}'`;

export interface Relay {
  /** Exits with 2 on any failure, which every agent takes for a denial. */
  readonly blocking: string;
  /** Exits with 0 and prints nothing on any failure, for a hook that only reports. */
  readonly reporting: string;
}

/** Shell commands that relay a callback to the URL, which is in a private file since anyone can read arguments. */
export async function relayTo(
  context: Pick<LaunchContext, 'privateFile'>,
  url: string,
  deadlineS = RELAY_DEADLINE_S,
): Promise<Relay> {
  const script = await context.privateFile('callback.bash', relay(new URL(url), deadlineS));
  const bash = findProgram('bash', '/', { PATH: `/bin:/usr/bin:${process.env.PATH ?? ''}` });
  // With -p, bash takes no functions, options or start-up file from the agent's environment. Without --norc it would
  // read ~/.bashrc, as it does whenever its input is a socket.
  const command = (onFailure: string) =>
    `exec ${shellQuoted(bash)} --norc -p -c 'trap "${onFailure}" EXIT; trap exit HUP INT TERM PIPE; . "$0"' ${shellQuoted(script)}`;
  return { blocking: command(`echo ${BLOCKED} >&2; exit 2`), reporting: command('exit 0') };
}

/** A shell command for the agent's hooks that report the start and the end of a task's turn. */
export async function turnCallbackCommand(context: LaunchContext, read: ReadTurn): Promise<string> {
  return (await relayTo(context, await serveTurnCallbacks(context, read))).reporting;
}

/** A shell command for a hook that reports a request and cannot answer it, so the answer is typed into the dialog. */
export async function questionCallbackCommand(
  context: LaunchContext,
  read: (payload: JsonObject) => Question | undefined,
): Promise<string> {
  const url = await serveCallbacks(
    context,
    (callback) => {
      const question = read(callback.payload);
      if (question) context.listener.requested({ question, release: () => undefined });
      callback.release();
    },
    'questions',
  );
  return (await relayTo(context, url)).reporting;
}
