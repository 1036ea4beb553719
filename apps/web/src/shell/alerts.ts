import type { Me } from '#contracts/api/access';
import type { PromptView } from '#domain/projections/views/views';
import { connection, identity, knownOverview } from '../server/live.js';
import { hrefs, isSameAgent } from '../ui/routes.js';
import { persistentStore } from '../ui/store.js';
import { toast } from '../ui/toasts.js';

const CLAIM_MS = 10_000;

export const alertsWanted = persistentStore('belay.alerts');
let audio: AudioContext | undefined;

/** Call it from a click: browsers permit sound and notifications only then. */
export async function turnAlertsOn({ bell, desktop }: Me['alerts']): Promise<void> {
  alertsWanted.set('on');
  if (bell) ring();
  if (!desktop || ('Notification' in window && (await Notification.requestPermission()) === 'granted')) return;
  toast({ tone: 'warn', title: 'This browser blocks notifications', text: 'Allow them in its site settings.' });
}

/** Rings and notifies once for each prompt that arrives from now on, until the returned function is called. */
export function alertToPrompts(): () => void {
  let known: ReadonlyMap<string, Promise<Notification | undefined> | undefined> | undefined;
  return connection.subscribe(() => {
    const overview = knownOverview(connection.get());
    // An outage is skipped, or every prompt would count as new once it was over.
    if (!overview) return;
    const before = known;
    const notificationOf = (prompt: PromptView) =>
      !before || before.has(prompt.id)
        ? before?.get(prompt.id)
        : announce(prompt, overview.agents.find((agent) => isSameAgent(agent, prompt))?.name);
    known = new Map(overview.prompts.map((prompt) => [prompt.id, notificationOf(prompt)]));
    for (const [id, shown] of before ?? []) if (!known.has(id)) void shown?.then((stale) => stale?.close());
  });
}

async function announce(prompt: PromptView, name = prompt.agentId): Promise<Notification | undefined> {
  const alerts = identity.get()?.alerts;
  if (!alerts || alertsWanted.get() === null || prompt.status === 'typed_at_terminal') return undefined;
  if (!(await claim(prompt.id))) return undefined;
  if (alerts.bell) ring();
  return alerts.desktop ? notify(prompt, name) : undefined;
}

/** Resolves to true in only one of the browser's tabs, so that a prompt is announced once. */
function claim(promptId: string): Promise<boolean> {
  if (!isSecureContext) return Promise.resolve(true);
  return new Promise((resolve) => {
    void navigator.locks.request(`belay.alert.${promptId}`, { ifAvailable: true }, async (lock) => {
      resolve(lock !== null);
      if (lock) await new Promise((release) => setTimeout(release, CLAIM_MS));
    });
  });
}

function notify({ id, summary }: PromptView, name: string): Notification | undefined {
  try {
    const notification = new Notification(`${name} is waiting`, { body: summary, tag: id, icon: '/icon.svg' });
    notification.onclick = () => {
      focus();
      location.hash = hrefs.prompt(id);
    };
    return notification;
  } catch {
    // Most phones have no notifications for a page without a service worker.
    return undefined;
  }
}

function ring(): void {
  audio ??= new AudioContext();
  // The browser suspends audio until the user interacts, and would then play all queued tones at once.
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
