// The heap as a grid of regions, each with its role and how full it is.
import { greatest, mean, range, sum } from "d3-array";
import { useState } from "preact/hooks";
import { Card, classes, Facts } from "../../parts/layout";
import { ObjectLink } from "../../parts/links";
import type { HeapState } from "../../recording/format";
import { recording, run } from "../../recording/recording";
import { latest, moment } from "../../state/moment";
import { selection } from "../../state/selection";
import { bytes, count, duration, hexadecimal, plural } from "../../words";
import { placesOf } from "../object/journey";

const CELLS_AT_MOST = 1200;

const ROLES = [
  { letters: "E", name: "Eden", meaning: "new objects" },
  { letters: "S", name: "Survivor", meaning: "young, but outlived a pause" },
  { letters: "O", name: "Old", meaning: "long-lived objects" },
  { letters: "Hh", name: "Humongous", meaning: "one object of over half a region" },
  { letters: "F", name: "Free", meaning: "unused" },
] as const;

const roleOf = (state: HeapState, region: number) =>
  ROLES.find(({ letters }) => letters.includes(state.roles[region] ?? "F")) ?? ROLES[4];

// The grid keeps one size while it plays.
const regionCount = recording.heaps.reduce((most, state) => Math.max(most, state.roles.length), 0);
const density = regionCount <= 72 ? "few" : regionCount <= 400 ? "many" : "dense";
const regionsPerCell = Math.max(Math.ceil(regionCount / CELLS_AT_MOST), 1);
const cells = range(0, regionCount, regionsPerCell).map(first =>
  range(first, Math.min(first + regionsPerCell, regionCount)),
);

function titleOf({ when, gc }: HeapState): string {
  const titles = {
    start: "at the start",
    before: `before GC(${gc})`,
    after: `after GC(${gc})`,
    phase: `during GC(${gc})`,
    end: "at the end",
  };
  return `Regions ${titles[when]}`;
}

function RegionDetails({ state, region }: { state: HeapState; region: number }) {
  const cards = state.cards?.find(dirty => dirty.region === region)?.dirty;
  const cardCount = run.regionSize / run.cardSize;
  const live = state.live?.[region];
  return (
    <div class="region-details">
      <Facts
        facts={{
          Region: `${region}, ${roleOf(state, region).name}`,
          Address: <code>{hexadecimal(run.heapStart + region * run.regionSize)}</code>,
          Used: `${state.used[region] ?? 0}%`,
          "Alive at the last marking": !!live && `${live}%`,
          "Dirty cards": state.roles[region] !== "E" && `${count(state.dirty[region] ?? 0)} of ${count(cardCount)}`,
          "Remembered set": !!state.groups?.[region] && state.groups[region],
        }}
      />
      {!!state.dirty[region] && (
        <p class="about">
          A card is {run.cardSize} bytes of heap. Storing a reference dirties its card, so a young collection scans
          those instead of all old objects.
        </p>
      )}
      {cards && (
        <svg
          class="cards"
          viewBox={`0 0 ${cardCount} 1`}
          preserveAspectRatio="none"
          role="img"
          aria-label="Where its dirty cards lie"
        >
          <path d={cards.map(card => `M${card + 0.5} 0v1`).join("")} />
        </svg>
      )}
    </div>
  );
}

function regionOfSelection(): number | undefined {
  const { object } = selection.value;
  const place = object === undefined ? undefined : latest(placesOf(object));
  return place?.address && place.space !== "image"
    ? Math.floor((place.address - run.heapStart) / run.regionSize)
    : undefined;
}

export function Regions({ state }: { state: HeapState }) {
  const [chosen, choose] = useState<number>();
  const holder = regionOfSelection();
  const { object } = selection.value;
  const taken = recording.collectionSets
    .find(({ gc }) => gc === state.gc && state.when === "before")
    ?.groups.filter(group => group.taken);
  const collected = new Set(taken?.flatMap(group => group.regions));
  const shown = chosen ?? holder;
  const moveChoice = (event: KeyboardEvent) => {
    const distance = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!distance) return;
    event.stopPropagation();
    choose(((shown ?? -1) + distance + regionCount) % regionCount);
  };
  return (
    <Card
      title={titleOf(state)}
      class="regions"
      aside={`${bytes(run.regionSize)} each, of at most ${bytes(run.heapLimit)}`}
      about={`The heap is cut into equal regions, whose roles change. ${regionsPerCell > 1 ? `A square stands for ${regionsPerCell} of them, with their commonest role.` : "Each is filled as far as it is used."}`}
    >
      {moment.value.t > state.t && state.when !== "end" && (
        <p class="about">
          Pictures are taken at collections and at both ends. This one lacks what was allocated in the{" "}
          {duration(moment.value.t - state.t)} since.
        </p>
      )}
      <div
        class={`region-grid ${density}`}
        tabIndex={0}
        role="group"
        aria-label="Regions: the arrow keys choose one"
        onKeyDown={moveChoice}
      >
        {cells.map(regions => {
          const typical =
            greatest(regions, region => regions.filter(other => state.roles[other] === state.roles[region]).length) ??
            0;
          return (
            <span
              class={classes(
                "region",
                roleOf(state, typical).name.toLowerCase(),
                regions.some(region => state.dirty[region]) && "dirty",
                regions.some(region => collected.has(region)) && "collected",
                regions.includes(holder ?? -1) && "holder",
              )}
              aria-current={regions.includes(shown ?? -1)}
              style={{ "--used": `${mean(regions, region => state.used[region] ?? 0)}%` }}
              onClick={() => choose(typical === chosen ? undefined : typical)}
            >
              {state.roles[typical]?.replace("F", "")}
            </span>
          );
        })}
      </div>
      <div aria-live="polite">{shown !== undefined && <RegionDetails state={state} region={shown} />}</div>
      <ul class="legend">
        {ROLES.map(role => {
          const regions = range(regionCount).filter(region => roleOf(state, region) === role);

          return (
            <li>
              <span class={`region ${role.name.toLowerCase()}`}>{role.letters[0]?.replace("F", "")}</span>
              <span>
                <strong>{role.name}</strong> {plural(regions.length, "region")}
                <small>{role.meaning}</small>
              </span>
            </li>
          );
        })}
        {state.dirty.some(Boolean) && (
          <li>
            <span class="region free dirty" />
            <span>
              <strong>Dirty cards</strong> {count(sum(state.dirty))}
              <small>a reference was stored there</small>
            </span>
          </li>
        )}
        {collected.size > 0 && (
          <li>
            <span class="region free collected" />
            <span>
              <strong>Chosen</strong> {plural(collected.size, "region")}
              <small>old, and in the collection set</small>
            </span>
          </li>
        )}
        {holder !== undefined && object !== undefined && (
          <li>
            <span class="region free holder" />
            <span>
              Holds <ObjectLink id={object} />
            </span>
          </li>
        )}
      </ul>
    </Card>
  );
}
