import { useCallback, useEffect, useMemo, useRef, useState } from 'react';
import type { Story } from '#archive/story';
import { PlanGraph } from '../plans/plan-graph.js';
import { IconButton } from '../ui/icon.js';
import type { MomentAddress } from '../ui/moment-address.js';
import { addressOf, positionOf } from './address.js';
import { CastPlayer } from './cast-player.js';
import { fetchedSegments } from './fetched-segments.js';
import { momentsOf, agentStateAt, tasksAt, waitBetween } from './moments.js';
import { Timeline } from './timeline.js';
import { formatOffset, momentCaption } from './times.js';
import { useShownAddress } from './use-address.js';

/** What the viewer has changed since they followed the link `from`. */
interface Choices {
  readonly from: MomentAddress | undefined;
  readonly position?: number;
  readonly agentId?: string;
  readonly wantsToPlay?: boolean;
}

/** Plays a run's terminals and events in step, from `linked` or at the end. It shows the last event's agent unless one is chosen. */
export function Replay({ story, linked }: { story: Story; linked: MomentAddress | undefined }) {
  const moments = useMemo(() => momentsOf(story), [story]);
  const rows = useMemo(() => moments.flatMap(({ event }, index) => (event ? { index, step: event } : [])), [moments]);
  const last = moments.length - 1;
  const opening = useMemo(() => (linked ? positionOf(story, moments, linked) : last), [story, moments, linked, last]);
  const [latest, setLatest] = useState<Choices>();
  const choices = latest?.from === linked ? latest : undefined;
  const { position = opening, agentId: chosenAgent = linked?.agentId ?? '', wantsToPlay = false } = choices ?? {};
  const choose = useCallback(
    (change: Omit<Choices, 'from'>) =>
      setLatest((before) => ({ ...(before?.from === linked && before), from: linked, ...change })),
    [linked],
  );
  const box = useRef<HTMLDivElement>(null);
  const [player] = useState(() => new CastPlayer(fetchedSegments(story.runId)));
  const { mount } = player;

  const [moment, next] = [moments[position], moments[position + 1]];
  const playing = wantsToPlay && next !== undefined;
  const current = rows.findLastIndex(({ index }) => index <= position);
  const previous = rows.findLast(({ index }) => index < position);
  const lastAgent = rows.findLast(({ index, step }) => index <= position && step.agent)?.step.agent?.id;
  const agentId = chosenAgent || (lastAgent ?? story.agents[0]?.id ?? '');
  const agentState = useMemo(() => moment && agentStateAt(story, agentId, moment), [story, agentId, moment]);

  useShownAddress(story.runId, choices && moment && { ...addressOf(story, moment), agentId: chosenAgent });
  useEffect(() => (linked && box.current ? holdInSight(box.current) : undefined), [linked]);
  useEffect(() => {
    if (agentState) player.show(agentState);
  }, [player, agentState]);
  useEffect(() => {
    if (!playing || !moment) return undefined;
    const timer = setTimeout(() => choose({ position: position + 1 }), waitBetween(moment, next));
    return () => clearTimeout(timer);
  }, [playing, position, moment, next, choose]);

  const pauseAt = useCallback(
    (index: number | undefined) => choose({ wantsToPlay: false, ...(index !== undefined && { position: index }) }),
    [choose],
  );
  const togglePlay = () => choose({ position: next ? position : 0, wantsToPlay: !playing });
  const time = formatOffset((moment?.at ?? story.startedAt) - story.startedAt);

  return (
    <div className="replay" ref={box}>
      <div className="transport panel">
        <IconButton
          icon={playing ? 'pause' : 'play'}
          label={playing ? 'Pause' : 'Play'}
          className="primary square"
          onClick={togglePlay}
        />
        <IconButton icon="left" label="Previous event" className="square" onClick={() => pauseAt(previous?.index)} />
        <IconButton
          icon="right"
          label="Next event"
          className="square"
          onClick={() => pauseAt(rows[current + 1]?.index)}
        />
        <input
          type="range"
          aria-label="Position in the run"
          aria-valuetext={`${time}, ${rows[current]?.step.text ?? ''}`}
          max={last}
          value={position}
          onChange={({ target }) => pauseAt(target.valueAsNumber)}
        />
        <span className="mono small muted">{time}</span>
        <p className="small muted">{moment && momentCaption(story.steps[moment.step]?.seq, moment.at)}</p>
      </div>
      <div className="screen">
        <div className="screen-head">
          <span>
            <strong>{agentId}</strong> · {agentState?.status ?? 'not started'}
            {agentState?.coverage && ` · coverage: ${agentState.coverage}`}
            {agentState?.spend && ` · ${agentState.spend}`}
            {agentState?.noScreen && ` · no screen: ${agentState.noScreen}`}
          </span>
          {story.agents.length > 1 && (
            <select aria-label="Agent" value={chosenAgent} onChange={({ target }) => choose({ agentId: target.value })}>
              <option value="">Follow the events</option>
              {story.agents.map(({ id }) => (
                <option key={id}>{id}</option>
              ))}
            </select>
          )}
        </div>
        <div className="emulator">
          <div ref={mount} />
        </div>
      </div>
      <Timeline rows={rows} current={current} startedAt={story.startedAt} onChoose={pauseAt} />
      {moment && story.tasks.length > 0 && <PlanGraph label="Tasks at this moment" tasks={tasksAt(story, moment)} />}
    </div>
  );
}

/** Scrolls to it, and again as the sections above it load, until the viewer does anything. Returns a way to stop. */
function holdInSight(box: HTMLElement): () => void {
  const layout = new ResizeObserver(() => box.scrollIntoView({ block: 'start' }));
  layout.observe(box.closest('main') ?? box);
  const listening = new AbortController();
  const stop = () => {
    layout.disconnect();
    listening.abort();
  };
  for (const type of ['pointerdown', 'keydown', 'wheel']) addEventListener(type, stop, listening);
  return stop;
}
