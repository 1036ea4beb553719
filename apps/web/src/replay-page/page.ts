// The page that `belay replay --html` writes. It has no server, so its story is in the page itself.
import '@xterm/xterm/css/xterm.css';
import './page.css';
import type { Story } from '#archive/story';
import { CastPlayer } from '../replay/cast-player.js';
import { type Moment, momentsOf, standingAt, waitBetween } from '../replay/moments.js';

function byId(id: string): HTMLElement {
  const found = document.getElementById(id);
  if (!found) throw new Error(`The page has no #${id}.`);
  return found;
}

/** Text only ever goes in as text. */
function element(tag: string, className: string, ...children: (Node | string)[]): HTMLElement {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

const story = JSON.parse(byId('story').textContent) as Story;
const moments = momentsOf(story);
const scrubber = Object.assign(byId('scrubber') as HTMLInputElement, { max: moments.length - 1, value: 0 });
const now = () => scrubber.valueAsNumber;
let timer: number | undefined;

const panels = story.agents.map(({ id, command }) => {
  const [status, screen] = [element('span', 'status'), element('div', 'screen')];
  const card = element('article', '', element('h2', '', id, element('code', '', command), status), screen);
  byId('terminals').append(card);
  const player = new CastPlayer();
  player.mount(screen);
  return {
    id,
    card,
    show(moment: Moment) {
      const standing = standingAt(story, id, moment);
      const absence = standing.noScreen && `no screen: ${standing.noScreen}`;
      status.textContent = [standing.status, absence].filter(Boolean).join(', ');
      player.show(standing);
    },
  };
});

const rows = moments.flatMap(({ told }, index) => {
  if (!told) return [];
  const sinceStart = `+${((told.at - story.startedAt) / 1000).toFixed(1)} s`;
  const when = element('small', '', [told.seq, sinceStart, told.agent?.id].filter(Boolean).join(' · '));
  const button = element('button', told.tone ?? '', when, told.text ?? '');
  button.addEventListener('click', () => pauseAt(index));
  return { index, item: byId('timeline').appendChild(element('li', '', button)) };
});

function goTo(index: number): void {
  const moment = moments[index];
  if (!moment) return;
  scrubber.valueAsNumber = index;
  byId('when').textContent = `event ${story.steps[moment.step]?.seq ?? ''} · ${new Date(moment.at).toISOString()}`;
  document.querySelector('[aria-current]')?.removeAttribute('aria-current');
  const item = rows.findLast((row) => row.index <= index)?.item;
  item?.setAttribute('aria-current', 'step');
  item?.scrollIntoView({ block: 'nearest' });
  panels.find(({ id }) => id === moment.told?.agent?.id)?.card.scrollIntoView({ block: 'nearest' });
  for (const panel of panels) panel.show(moment);
}

function pauseAt(index = now()): void {
  clearTimeout(timer);
  timer = undefined;
  byId('play').textContent = 'Play';
  goTo(index);
}

function playFrom(index: number): void {
  const [moment, next] = moments.slice(index, index + 2);
  if (!moment || !next) return pauseAt(index);
  goTo(index);
  byId('play').textContent = 'Pause';
  timer = window.setTimeout(() => playFrom(index + 1), waitBetween(moment, next));
}

scrubber.addEventListener('input', () => pauseAt());
byId('play').addEventListener('click', () => (timer ? pauseAt() : playFrom(now() === moments.length - 1 ? 0 : now())));
byId('back').addEventListener('click', () => pauseAt(rows.findLast(({ index }) => index < now())?.index));
byId('forward').addEventListener('click', () => pauseAt(rows.find(({ index }) => index > now())?.index));
byId('run').textContent = story.runId;
document.title = `Belay replay ${story.runId}`;
goTo(0);
