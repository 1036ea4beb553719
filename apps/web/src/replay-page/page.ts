// The page that `belay replay --html` writes. It has no server, so the run's data is embedded in the page.
import '@xterm/xterm/css/xterm.css';
import './page.css';
import type { Story } from '#archive/story';
import { addressOf, positionOf } from '../replay/address.js';
import { CastPlayer } from '../replay/cast-player.js';
import { type Moment, momentsOf, agentStateAt, waitBetween } from '../replay/moments.js';
import { showChanges } from './changes.js';
import { byId, element } from './dom.js';
import { embeddedSegment } from './embedded-segments.js';
import { momentCaption, stepCaption } from '../replay/times.js';
import { formatAddress, parseAddress } from '../ui/moment-address.js';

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
  const player = new CastPlayer(embeddedSegment);
  player.mount(screen);
  return {
    id,
    card,
    show(moment: Moment) {
      const agentState = agentStateAt(story, id, moment);
      const absence = agentState.noScreen && `no screen: ${agentState.noScreen}`;
      status.textContent = [agentState.status, absence].filter(Boolean).join(', ');
      coverage.textContent = [agentState.coverage && `coverage: ${agentState.coverage}`, agentState.spend]
        .filter(Boolean)
        .join(' · ');
      player.show(agentState);
    },
  };
});

const rows = moments.flatMap(({ event }, index) => {
  if (!event) return [];
  const when = element('small', '', stepCaption(event, story.startedAt));
  const button = element('button', event.tone ?? '', when, event.text ?? '');
  button.addEventListener('click', () => choose(index));
  return { index, item: byId('timeline').appendChild(element('li', '', button)) };
});

function goTo(index: number, agentId = moments[index]?.event?.agent?.id): void {
  const moment = moments[index];
  if (!moment) return;
  scrubber.valueAsNumber = index;
  byId('when').textContent = momentCaption(story.steps[moment.step]?.seq, moment.at);
  document.querySelector('[aria-current]')?.removeAttribute('aria-current');
  const item = rows.findLast((row) => row.index <= index)?.item;
  item?.setAttribute('aria-current', 'step');
  item?.scrollIntoView({ block: 'nearest' });
  panels.find(({ id }) => id === agentId)?.card.scrollIntoView({ block: 'nearest' });
  for (const panel of panels) panel.show(moment);
}

function pauseAt(index = position(), agentId?: string): void {
  clearTimeout(timer);
  timer = undefined;
  byId('play').textContent = 'Play';
  goTo(index, agentId);
}

/** Puts the moment in the page's address. */
function choose(index = position()): void {
  pauseAt(index);
  const moment = moments[index];
  if (moment) history.replaceState(null, '', `#${formatAddress(addressOf(story, moment))}`);
}

function followAddress(): void {
  const address = parseAddress(location.hash.slice(1));
  pauseAt(address ? positionOf(story, moments, address) : 0, address?.agentId);
}

function playFrom(index: number): void {
  const [moment, next] = moments.slice(index, index + 2);
  if (!moment || !next) return choose(index);
  goTo(index);
  byId('play').textContent = 'Pause';
  timer = window.setTimeout(() => playFrom(index + 1), waitBetween(moment, next));
}

// Browsers refuse to change the address as often as a dragged scrubber moves, so that waits until it is let go.
scrubber.addEventListener('input', () => pauseAt());
scrubber.addEventListener('change', () => choose());
byId('play').addEventListener('click', () =>
  timer ? choose() : playFrom(position() === moments.length - 1 ? 0 : position()),
);
byId('back').addEventListener('click', () => choose(rows.findLast(({ index }) => index < position())?.index));
byId('forward').addEventListener('click', () => choose(rows.find(({ index }) => index > position())?.index));
showChanges();
byId('run').textContent = story.runId;
document.title = `Belay replay ${story.runId}`;
addEventListener('hashchange', followAddress);
followAddress();
