import { useCallback, useEffect, useMemo, useState } from 'react';
import type { Story } from '#archive/story';
import { PlanGraph } from '../plans/plan-graph.js';
import { Icon } from '../ui/icon.js';
import { CastPlayer } from './cast-player.js';
import { momentsOf, standingAt, tasksAt, waitBetween } from './moments.js';
import { elapsed, Timeline } from './timeline.js';

/** A run's terminals and decisions, moved together. It shows the agent of the last event unless one is chosen. */
export function Replay({ story }: { story: Story }) {
  const moments = useMemo(() => momentsOf(story), [story]);
  const told = useMemo(() => moments.flatMap(({ told }, index) => (told ? { index, step: told } : [])), [moments]);
  const last = moments.length - 1;
  const [position, setPosition] = useState(last);
  const [wantsToPlay, setWantsToPlay] = useState(false);
  const [chosenAgent, setChosenAgent] = useState('');
  const [player] = useState(() => new CastPlayer());
  const { mount } = player;

  const [moment, next] = [moments[position], moments[position + 1]];
  const playing = wantsToPlay && next !== undefined;
  const current = told.findLastIndex(({ index }) => index <= position);
  const lastAgent = told.findLast(({ index, step }) => index <= position && step.agent)?.step.agent?.id;
  const agentId = chosenAgent || (lastAgent ?? story.agents[0]?.id ?? '');
  const standing = useMemo(() => moment && standingAt(story, agentId, moment), [story, agentId, moment]);

  useEffect(() => {
    if (standing) player.show(standing);
  }, [player, standing]);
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
  const time = elapsed((moment?.at ?? story.startedAt) - story.startedAt);

  return (
    <div className="replay">
      <div className="transport panel">
        <button className="primary square" aria-label={playing ? 'Pause' : 'Play'} onClick={togglePlay}>
          <Icon name={playing ? 'pause' : 'play'} />
        </button>
        <button
          className="square"
          aria-label="Previous event"
          onClick={() => pauseAt(told.findLast(({ index }) => index < position)?.index)}
        >
          <Icon name="left" />
        </button>
        <button className="square" aria-label="Next event" onClick={() => pauseAt(told[current + 1]?.index)}>
          <Icon name="right" />
        </button>
        <input
          type="range"
          aria-label="Place in the run"
          aria-valuetext={`${time}, ${told[current]?.step.text ?? ''}`}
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
            <strong>{agentId}</strong> · {standing?.status ?? 'not started'}
            {standing?.noScreen && ` · no screen: ${standing.noScreen}`}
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
      <Timeline told={told} current={current} startedAt={story.startedAt} onChoose={pauseAt} />
    </div>
  );
}
