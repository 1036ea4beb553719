import type { Me } from '#contracts/api/access';
import type { PromptView } from '#domain/projections/views/views';
import { goTo, paths } from '../ui/routes.js';
import { connection, identity } from '../server/live.js';
import { keptStore } from '../ui/store.js';
import { toast } from '../ui/toasts.js';

const CLAIM_MS = 10_000;

export const alertsWanted = keptStore('belay.alerts');
let audio: AudioContext | undefined;

/** Browsers give sound and notifications only to a page that asks during a click. */
export async function turnAlertsOn({ bell, desktop }: Me['alerts']): Promise<void> {
  alertsWanted.set('on');
  if (bell) ring();
  if (!desktop || ('Notification' in window && (await Notification.requestPermission()) === 'granted')) return;
  toast({ tone: 'warn', title: 'This browser shows no notifications from Belay', text: 'See its site settings.' });
}

/** Calls attention once to each prompt that comes while the page is open, until the returned function is called. */
export function alertToPrompts(): () => void {
  let known: ReadonlyMap<string, Promise<Notification | undefined> | undefined> | undefined;
  return connection.subscribe(() => {
    const overview = connection.get();
    // An outage hides the prompts, and they are not new when it is over.
    if (typeof overview === 'string' || overview.unavailable.includes('projector')) return;
    const before = known;
    const notificationOf = (prompt: PromptView) =>
      !before || before.has(prompt.id) ? before?.get(prompt.id) : announce(prompt);
    known = new Map(overview.prompts.map((prompt) => [prompt.id, notificationOf(prompt)]));
    for (const [id, shown] of before ?? []) if (!known.has(id)) void shown?.then((stale) => stale?.close());
  });
}

async function announce(prompt: PromptView): Promise<Notification | undefined> {
  const alerts = identity.get()?.alerts;
  if (!alerts || alertsWanted.get() === null || prompt.status === 'typed_at_terminal') return undefined;
  if (!(await claim(prompt.id))) return undefined;
  if (alerts.bell) ring();
  return alerts.desktop ? notify(prompt) : undefined;
}

/** True in only one of the browser's tabs. */
function claim(promptId: string): Promise<boolean> {
  if (!isSecureContext) return Promise.resolve(true);
  return new Promise((resolve) => {
    void navigator.locks.request(`belay.alert.${promptId}`, { ifAvailable: true }, async (lock) => {
      resolve(lock !== null);
      if (lock) await new Promise((release) => setTimeout(release, CLAIM_MS));
    });
  });
}

function notify({ id, agentId, summary }: PromptView): Notification | undefined {
  try {
    const notification = new Notification(`${agentId} is waiting`, { body: summary, tag: id, icon: '/icon.svg' });
    notification.onclick = () => {
      focus();
      goTo(paths.prompt(id));
    };
    return notification;
  } catch {
    // Most phones have no notifications for a page without a service worker.
    return undefined;
  }
}

function ring(): void {
  audio ??= new AudioContext();
  // Tones given to a context that the browser holds back would all sound at the next click.
  if (audio.state === 'suspended' && !navigator.userActivation.hasBeenActive) return;
  void audio.resume();
  const now = audio.currentTime;
  const [tone, volume] = [new OscillatorNode(audio, { frequency: 880 }), new GainNode(audio)];
  tone.frequency.setValueAtTime(1175, now + 0.12);
  volume.gain.setValueAtTime(0.15, now).exponentialRampToValueAtTime(0.001, now + 0.6);
  tone.connect(volume).connect(audio.destination);
  tone.start(now);
  tone.stop(now + 0.6);
}
