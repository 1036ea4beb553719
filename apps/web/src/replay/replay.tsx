import { useCallback, useEffect, useMemo, useRef, useState } from 'react';
import type { Story } from '#archive/story';
import { PlanGraph } from '../plans/plan-graph.js';
import { IconButton } from '../ui/icon.js';
import { CastPlayer } from './cast-player.js';
import { momentsOf, agentStateAt, tasksAt, waitBetween } from './moments.js';
import { formatOffset, Timeline } from './timeline.js';

/** Plays a run's terminals and events in step. It shows the agent of the last event unless one is chosen. It opens at `seq`, or at the end. */
export function Replay({ story, seq }: { story: Story; seq?: number | undefined }) {
  const moments = useMemo(() => momentsOf(story), [story]);
  const rows = useMemo(() => moments.flatMap(({ event }, index) => (event ? { index, step: event } : [])), [moments]);
  const last = moments.length - 1;
  const [position, setPosition] = useState(() => rows.findLast(({ step }) => step.seq <= (seq ?? 0))?.index ?? last);
  const box = useRef<HTMLDivElement>(null);
  const [wantsToPlay, setWantsToPlay] = useState(false);
  const [chosenAgent, setChosenAgent] = useState('');
  const [player] = useState(() => new CastPlayer());
  const { mount } = player;

  const [moment, next] = [moments[position], moments[position + 1]];
  const playing = wantsToPlay && next !== undefined;
  const current = rows.findLastIndex(({ index }) => index <= position);
  const previous = rows.findLast(({ index }) => index < position);
  const lastAgent = rows.findLast(({ index, step }) => index <= position && step.agent)?.step.agent?.id;
  const agentId = chosenAgent || (lastAgent ?? story.agents[0]?.id ?? '');
  const agentState = useMemo(() => moment && agentStateAt(story, agentId, moment), [story, agentId, moment]);

  useEffect(() => {
    if (seq !== undefined) box.current?.scrollIntoView({ block: 'center' });
  }, [seq]);
  useEffect(() => {
    if (agentState) player.show(agentState);
  }, [player, agentState]);
  useEffect(() => {
    if (!playing || !moment) return undefined;
    const timer = setTimeout(() => setPosition(position + 1), waitBetween(moment, next));
    return () => clearTimeout(timer);
  }, [playing, position, moment, next]);

  const pauseAt = useCallback((index: number | undefined) => {
    setWantsToPlay(false);
    if (index !== undefined) setPosition(index);
  }, []);
  const togglePlay = () => {
    if (!next) setPosition(0);
    setWantsToPlay(!playing);
  };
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
      </div>
      {moment && story.tasks.length > 0 && <PlanGraph label="Tasks at this moment" tasks={tasksAt(story, moment)} />}
      <div className="screen">
        <div className="screen-head">
          <span className="one-line">
            <strong>{agentId}</strong> · {agentState?.status ?? 'not started'}
            {agentState?.coverage && ` · coverage: ${agentState.coverage}`}
            {agentState?.noScreen && ` · no screen: ${agentState.noScreen}`}
          </span>
          {story.agents.length > 1 && (
            <select aria-label="Agent" value={chosenAgent} onChange={({ target }) => setChosenAgent(target.value)}>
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
    </div>
  );
}
