/* global Terminal */
const byId = (id) => document.getElementById(id);
const story = JSON.parse(byId('story').textContent);
const casts = new Map(story.casts.map((cast) => [cast.name, cast]));

/** Output gets a stop on the scrubber this often at most. */
const FRAME_MS = 100;
/** Playing skips through any wait longer than this. */
const WAIT_MS_MAX = 1000;
const ROUNDING_MS = 0.0005;

/** Text only ever goes in as text. */
function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/** The scrubber's stops: each event, and the output between them. `step` is the last event up to there. */
function findMoments() {
  const printed = story.casts.flatMap(({ startedAt, frames }) =>
    frames.map(([atMs]) => Math.ceil((startedAt + atMs) / FRAME_MS) * FRAME_MS),
  );
  const times = [...new Set(printed)].sort((one, other) => one - other);
  const moments = [];
  let next = 0;
  for (const [step, { at }] of story.steps.entries()) {
    moments.push({ at, step, isEvent: true });
    const until = story.steps[step + 1]?.at ?? Infinity;
    for (; times[next] < until; next++) if (times[next] > at) moments.push({ at: times[next], step, isEvent: false });
  }
  return moments;
}

class AgentPanel {
  #terminal = new Terminal({ disableStdin: true, fontSize: 13, scrollback: 1000, linkHandler: { activate() {} } });
  #status = element('span', 'status');
  #cast;
  #drawn = 0;

  constructor({ id, command }) {
    this.id = id;
    const screen = element('div', 'screen');
    this.card = element('article', '', element('h2', '', id, element('code', '', command), this.#status), screen);
    byId('terminals').append(this.card);
    this.#terminal.open(screen);
  }

  async show({ at, step }) {
    let index = step;
    while (index >= 0 && story.steps[index].agent?.id !== this.id) index--;
    const { agent, at: eventAt } = story.steps[index] ?? {};
    const recorded = casts.get(agent?.recording);
    const atMs = recorded && (at > eventAt ? Math.max(agent.atMs, at - recorded.startedAt) : agent.atMs) + ROUNDING_MS;
    const absent = recorded?.absent ?? (atMs > recorded?.cut?.atMs + ROUNDING_MS && recorded.cut.why);
    const cast = absent ? undefined : recorded;
    this.#status.textContent = [agent?.status, absent && `no screen: ${absent}`].filter(Boolean).join(', ');
    // A terminal cannot be wound back, so it is drawn again from the start.
    if (cast !== this.#cast || cast?.frames[this.#drawn - 1]?.[0] > atMs) this.#restart(cast);

    let output = '';
    for (let frame; (frame = cast?.frames[this.#drawn]) && frame[0] <= atMs; this.#drawn++) {
      const [, content] = frame;
      if (typeof content === 'string') output += content;
      if (typeof content === 'string' && output.length < 2 ** 20) continue;
      await this.#write(output);
      output = '';
      if (typeof content !== 'string') this.#terminal.resize(content.cols, content.rows);
    }
    await this.#write(output);
  }

  #restart(cast) {
    [this.#cast, this.#drawn] = [cast, 0];
    this.#terminal.reset();
    if (cast?.size) this.#terminal.resize(cast.size.cols, cast.size.rows);
  }

  #write(output) {
    return output && new Promise((resolve) => this.#terminal.write(output, resolve));
  }
}

const moments = findMoments();
const panels = story.agents.map((agent) => new AgentPanel(agent));
const scrubber = Object.assign(byId('scrubber'), { max: moments.length - 1, value: 0 });
const isTold = ({ step, isEvent }) => isEvent && story.steps[step].text !== undefined;
const sinceStart = (at) => `+${((at - story.startedAt) / 1000).toFixed(1)} s`;
const rows = new Map();
let drawing = Promise.resolve();
let player;

function goTo(index) {
  const moment = moments[index];
  if (!moment) return;
  scrubber.value = index;
  byId('when').value = `event ${story.steps[moment.step].seq} · ${new Date(moment.at).toISOString()}`;
  document.querySelector('[aria-current]')?.removeAttribute('aria-current');
  const row = rows.get(moments.findLastIndex((other, at) => at <= index && isTold(other)));
  row?.setAttribute('aria-current', 'step');
  row?.scrollIntoView({ block: 'nearest' });
  if (isTold(moment))
    panels.find(({ id }) => id === story.steps[moment.step].agent?.id)?.card.scrollIntoView({ block: 'nearest' });
  // While one moment is being drawn, those that the scrubber only passes are skipped.
  drawing = drawing.then(
    () => scrubber.valueAsNumber === index && Promise.all(panels.map((panel) => panel.show(moment))),
  );
}

function pauseAt(index) {
  player = void clearTimeout(player);
  byId('play').textContent = 'Play';
  goTo(index);
}

function playFrom(index) {
  const next = moments[index + 1];
  if (!next) return pauseAt(index);
  goTo(index);
  byId('play').textContent = 'Pause';
  player = setTimeout(playFrom, Math.min(next.at - moments[index].at, WAIT_MS_MAX), index + 1);
}

for (const [index, moment] of moments.entries()) {
  if (!isTold(moment)) continue;
  const { seq, at, tone, text, agent } = story.steps[moment.step];
  const button = element(
    'button',
    tone,
    element('small', '', [seq, sinceStart(at), agent?.id].filter(Boolean).join(' · ')),
    text,
  );
  button.addEventListener('click', () => pauseAt(index));
  rows.set(index, byId('timeline').appendChild(element('li', '', button)));
}

const now = () => scrubber.valueAsNumber;
scrubber.addEventListener('input', () => pauseAt(now()));
byId('play').addEventListener('click', () =>
  player ? pauseAt(now()) : playFrom(now() === moments.length - 1 ? 0 : now()),
);
byId('back').addEventListener('click', () =>
  pauseAt(moments.findLastIndex((moment, at) => at < now() && isTold(moment))),
);
byId('forward').addEventListener('click', () =>
  pauseAt(moments.findIndex((moment, at) => at > now() && isTold(moment))),
);
byId('run').textContent = story.runId;
document.title = `Belay replay ${story.runId}`;
goTo(0);
