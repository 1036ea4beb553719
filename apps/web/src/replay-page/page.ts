// The page that `belay replay --html` writes. It has no server, so the run's data is embedded in the page.
import '@xterm/xterm/css/xterm.css';
import './page.css';
import type { Story } from '#archive/story';
import { CastPlayer } from '../replay/cast-player.js';
import { type Moment, momentsOf, agentStateAt, waitBetween } from '../replay/moments.js';

function byId(id: string): HTMLElement {
  const found = document.getElementById(id);
  if (!found) throw new Error(`The page has no #${id}.`);
  return found;
}

/** Strings are appended as text, so an agent's output is never parsed as HTML. */
function element(tag: string, className: string, ...children: (Node | string)[]): HTMLElement {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

const story = JSON.parse(byId('story').textContent) as Story;
const moments = momentsOf(story);
const scrubber = Object.assign(byId('scrubber') as HTMLInputElement, { max: moments.length - 1, value: 0 });
const position = () => scrubber.valueAsNumber;
let timer: number | undefined;

const panels = story.agents.map(({ id, command }) => {
  const [status, screen] = [element('span', 'status'), element('div', 'screen')];
  const coverage = element('small', '');
  const card = element('article', '', element('h2', '', id, element('code', '', command), coverage, status), screen);
  byId('terminals').append(card);
  const player = new CastPlayer();
  player.mount(screen);
  return {
    id,
    card,
    show(moment: Moment) {
      const agentState = agentStateAt(story, id, moment);
      const absence = agentState.noScreen && `no screen: ${agentState.noScreen}`;
      status.textContent = [agentState.status, absence].filter(Boolean).join(', ');
      coverage.textContent = agentState.coverage ? `coverage: ${agentState.coverage}` : '';
      player.show(agentState);
    },
  };
});

const rows = moments.flatMap(({ event }, index) => {
  if (!event) return [];
  const sinceStart = `+${((event.at - story.startedAt) / 1000).toFixed(1)} s`;
  const when = element('small', '', [event.seq, sinceStart, event.agent?.id].filter(Boolean).join(' · '));
  const button = element('button', event.tone ?? '', when, event.text ?? '');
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
  panels.find(({ id }) => id === moment.event?.agent?.id)?.card.scrollIntoView({ block: 'nearest' });
  for (const panel of panels) panel.show(moment);
}

function pauseAt(index = position()): void {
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
byId('play').addEventListener('click', () =>
  timer ? pauseAt() : playFrom(position() === moments.length - 1 ? 0 : position()),
);
byId('back').addEventListener('click', () => pauseAt(rows.findLast(({ index }) => index < position())?.index));
byId('forward').addEventListener('click', () => pauseAt(rows.find(({ index }) => index > position())?.index));
byId('run').textContent = story.runId;
document.title = `Belay replay ${story.runId}`;
goTo(0);
