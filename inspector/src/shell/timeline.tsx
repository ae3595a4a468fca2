// The timeline's controls: moving, playing and zooming.
import { useEffect, useState } from "preact/hooks";
import { useKeys } from "../parts/hooks";
import { Icon } from "../parts/icon";
import { inOrder, run } from "../recording/recording";
import { stepCount } from "../recording/steps";
import { countSoFar, goToEvent, goToStep, goToTime, moment, showSpan, stepIndex, visibleSpan } from "../state/moment";
import { clock } from "../words";
import { Lanes } from "./lanes";
import type { Section } from "./view";

const PLAYING = { slowest: 700, fastest: 80, whole: 20_000 }; // in milliseconds

interface Track {
  noun: string;
  length: number;
  /** The stops before and after the moment. */
  neighbours: () => [number, number];
  go: (index: number) => unknown;
}

function trackOf(stops: Section["stops"]): Track {
  if (!stops)
    return {
      noun: "step",
      length: stepCount,
      neighbours: () => [stepIndex.value - 1, stepIndex.value + 1],
      go: goToStep,
    };
  const events = stops.events();
  return {
    noun: stops.noun,
    length: events.length,
    neighbours: () => {
      const passed = countSoFar(events);
      const last = events[passed - 1];
      return [passed - (last && inOrder(last, moment.value) === 0 ? 2 : 1), passed];
    },
    go: index => events[index] && goToEvent(events[index]),
  };
}

export function Timeline({ stops }: Pick<Section, "stops">) {
  const track = trackOf(stops);
  const [isPlaying, setPlaying] = useState(false);
  const [before, after] = track.neighbours();
  const [from, to] = visibleSpan.value;
  const go = (index: number) => index >= 0 && index < track.length && track.go(index);

  useEffect(() => setPlaying(false), [stops]);
  useEffect(() => {
    if (!isPlaying) return;
    const interval = Math.min(Math.max(PLAYING.whole / track.length, PLAYING.fastest), PLAYING.slowest);
    const timer = setInterval(() => {
      const [, next] = track.neighbours();
      if (next < track.length) go(next);
      else setPlaying(false);
    }, interval);
    return () => clearInterval(timer);
  }, [isPlaying]);

  const play = () => {
    if (!isPlaying && after >= track.length) go(0);
    setPlaying(!isPlaying && track.length > 0);
  };
  const zoomIn = () => showSpan((to - from) / 3);
  const zoomOut = () => showSpan((to - from) * 3);
  useKeys({
    ArrowLeft: () => go(track.neighbours()[0]),
    ArrowRight: () => go(track.neighbours()[1]),
    Home: () => go(0),
    End: () => go(track.length - 1),
    p: play,
    "+": zoomIn,
    "=": zoomIn,
    "-": zoomOut,
  });

  return (
    <footer class="timeline" aria-label="Timeline">
      <div class="transport">
        <div class="buttons">
          <button
            class="round"
            aria-label={`Previous ${track.noun}`}
            title={`Previous ${track.noun} (←)`}
            aria-disabled={before < 0}
            onClick={() => go(before)}
          >
            <Icon name="previous" />
          </button>
          <button
            class="round primary"
            aria-label={isPlaying ? "Pause" : "Play"}
            title="Play or pause (P)"
            aria-disabled={track.length === 0}
            onClick={play}
          >
            <Icon name={isPlaying ? "pause" : "play"} />
          </button>
          <button
            class="round"
            aria-label={`Next ${track.noun}`}
            title={`Next ${track.noun} (→)`}
            aria-disabled={after >= track.length}
            onClick={() => go(after)}
          >
            <Icon name="next" />
          </button>
        </div>
        <div class="now">
          <strong>{clock(moment.value.t)}</strong>
          {track.length > 0 && <span class="quiet">by {track.noun}</span>}
        </div>
      </div>
      <Lanes>
        <input
          type="range"
          aria-label="Moment"
          aria-valuetext={clock(moment.value.t)}
          min={from}
          max={to}
          step="any"
          value={moment.value.t}
          onInput={event => void goToTime(Math.round(event.currentTarget.valueAsNumber))}
        />
      </Lanes>
      <div class="zoom">
        <button class="round" aria-label="Zoom in" title="Zoom in (+)" onClick={zoomIn}>
          +
        </button>
        <button
          class="round"
          aria-label="Zoom out"
          title="Zoom out (−)"
          aria-disabled={to - from >= run.to - run.from}
          onClick={zoomOut}
        >
          −
        </button>
      </div>
    </footer>
  );
}
