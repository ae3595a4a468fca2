// Where an object was born, and where collections took it.
import { group } from "d3-array";
import { Card, classes } from "../../parts/layout";
import { SiteLink, TimeLink } from "../../parts/links";
import type { HeapObject, Move, ObjectId } from "../../recording/format";
import { objectOf, threadName } from "../../recording/names";
import { recording } from "../../recording/recording";
import { hasHappened, latest } from "../../state/moment";
import { hexadecimal } from "../../words";

export const movesOf = group(recording.moves, move => move.object);

export const SPACES = {
  eden: "Eden",
  survivor: "Survivor",
  old: "Old",
  humongous: "Humongous",
  image: "Boot image",
  freed: "Freed",
};

export const placesOf = (id: ObjectId): (HeapObject | Move)[] => [objectOf(id), ...(movesOf.get(id) ?? [])];

function Birth({ object: { at, thread, tlab, space } }: { object: HeapObject }) {
  if (space === "image")
    return <>It was made when the VM was built, and is mapped from the boot image. It never moves.</>;
  if (!at) return <>Code that was not stepped allocated it, so it is followed from where a step first reached it.</>;
  const owner = thread === undefined ? "its thread" : `the thread “${threadName(thread)}”`;
  return (
    <>
      Allocated by <SiteLink site={at} />,{" "}
      {tlab
        ? `in the TLAB of ${owner}: a private piece of Eden, where allocating only moves a pointer.`
        : `outside the TLAB, the private piece of Eden that ${owner} usually allocates in.`}
    </>
  );
}

export function Journey({ id }: { id: ObjectId }) {
  const places = placesOf(id);
  const current = latest(places);
  return (
    <Card title="Its journey" about={<Birth object={objectOf(id)} />}>
      <ol class="journey">
        {places.map(place => (
          <li class={classes(place.space, !hasHappened(place) && "future")} aria-current={place === current}>
            <strong>{SPACES[place.space]}</strong>
            <span>
              {"gc" in place
                ? `GC(${place.gc})${place.age ? `, age ${place.age}` : ""}`
                : place.at
                  ? "born"
                  : "first seen"}
            </span>
            <code class="quiet">{place.address ? hexadecimal(place.address) : "unreachable"}</code>
            <TimeLink event={place} />
          </li>
        ))}
      </ol>
      {places.length === 1 && current?.space !== "image" && <p class="quiet">No collection moved it.</p>}
    </Card>
  );
}
