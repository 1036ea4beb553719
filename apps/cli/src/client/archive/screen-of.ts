import { type Archive, foldArchive } from '#archive/archive';
import { RecordingIndex } from '#domain/projections/recording-index';
import { positionInRecording } from '#domain/projections/views/recording-position';
import { Refusal } from '#domain/refusals';
import type { Run, Session } from '#domain/run/model/state';
import { Failure } from '#platform/failure';

export function sessionNamed(run: Run, name: string): Session {
  const session = run.sessions.find(({ agent }) => agent.agentId.toLowerCase() === name.toLowerCase());
  if (session) return session;
  throw new Refusal('agent_unknown', `Run ${run.id} has no agent of that name. \`belay status ${run.id}\` lists them.`);
}

/** What an agent's screen showed at that time, from its recording. */
export async function screenOf(archive: Archive, run: Run, name: string, time: number): Promise<string> {
  const session = sessionNamed(run, name);
  if (session.pid === null && session.recording === null && session.exit === null) return '';
  // The whole run is read, since the event that ends a recording comes after the moment that is shown.
  const recordings = new RecordingIndex();
  await foldArchive(archive, [recordings]);
  const { screensOf } = await import('#archive/screens');
  const [screen] = await screensOf(archive, recordings.of(session.recording), [positionInRecording(session, time)]);
  if (screen?.why !== undefined)
    throw new Failure('no_screen', `There is no screen of ${session.agent.agentId}: ${screen.why}.`);
  return screen?.text ?? '';
}
