// The Object view: one object, down to its bits.
import { computed, signal } from "@preact/signals";
import { range, sort } from "d3-array";
import { useLayoutEffect } from "preact/hooks";
import { useLoaded } from "../../parts/hooks";
import { Card, Empty, Facts, Tag, useSearch } from "../../parts/layout";
import { ClassLink, ObjectLink } from "../../parts/links";
import { EventTable, numeric, Table } from "../../parts/table";
import type { ObjectId } from "../../recording/format";
import { classOf, objectName, objectOf } from "../../recording/names";
import { inOrder, recording } from "../../recording/recording";
import { snapshotAt } from "../../recording/steps";
import type { View } from "../../shell/view";
import { countSoFar, hasHappened, latest, stepIndex } from "../../state/moment";
import { selection } from "../../state/selection";
import { bytes, hexadecimal } from "../../words";
import { Bytes } from "./bytes";
import { changesOf, type Change } from "./history";
import { Journey, movesOf, placesOf, SPACES } from "./journey";
import { MarkWord } from "./mark-word";

// Instances of the program's own classes come first, then what its steps allocated.
const listedObjects = sort(range(recording.objects.length), id =>
  classOf(objectOf(id).class).own ? 0 : objectOf(id).at ? 1 : 2,
);
const instanceOf = (type?: number) => listedObjects.find(id => objectOf(id).class === type);

const shownObject = computed(() => selection.value.object ?? instanceOf(selection.value.class) ?? listedObjects[0]);
const shownChanges = signal<Change[]>([]);
const stops = computed(() => [...shownChanges.value, ...(movesOf.get(shownObject.value ?? -1) ?? [])].sort(inOrder));

function ObjectDetails({ id }: { id: ObjectId }) {
  const object = objectOf(id);
  const history = useLoaded(() => changesOf(id), [id]);
  const index = stepIndex.value;
  const nearby = useLoaded(async () => (history?.isWhole === false ? snapshotAt(index) : undefined), [history, index]);
  useLayoutEffect(() => void (shownChanges.value = history?.changes ?? []), [history]);
  if (!history) return null;

  const { changes, isWhole } = history;
  const passed = countSoFar(changes);
  const state = nearby?.objects.get(id) ?? changes[Math.max(passed - 1, 0)]?.state;
  const place = latest(placesOf(id));
  const isStale = place && state && place.address !== state.address;
  return (
    <div class="rows">
      <Card
        title={objectName(id)}
        class="subject"
        aside={<Tag tone="memory">{place ? SPACES[place.space] : "Not there yet"}</Tag>}
      >
        <Facts
          facts={{
            Class: <ClassLink id={object.class} />,
            Size: bytes(object.size),
            Address: place?.address !== undefined && <code>{hexadecimal(place.address)}</code>,
            Text: state?.text !== undefined && <code>{JSON.stringify(state.text)}</code>,
          }}
        />
        {state ? (
          <Bytes state={state} before={changes[passed - 2]?.state} />
        ) : (
          <Empty>No step was near enough to record its bytes.</Empty>
        )}
        {state && (
          <p class="about">
            {!place
              ? "These are its bytes as a step will first see them. "
              : isStale && "These are its bytes as a step last saw them. "}
            Numbers are stored lowest byte first, a reference is an address divided by 8, and padding keeps fields and
            objects aligned.
          </p>
        )}
      </Card>
      {state && (
        <Card title="Its mark word" about="The VM's own notes on the object, highest bit first.">
          <MarkWord state={state} />
        </Card>
      )}
      <Journey id={id} />
      {changes.length > 1 && (
        <Card title="Its changes" about={!isWhole && "Within 100,000 steps of where it was first seen."}>
          <EventTable rows={changes} pageSize={8} columns={[{ title: "Change", cell: change => change.what }]} />
        </Card>
      )}
    </div>
  );
}

function Objects() {
  const [found, search] = useSearch("Search objects", listedObjects, id => `${classOf(objectOf(id).class).name}@${id}`);
  const shown = shownObject.value;
  if (shown === undefined)
    return <Empty>Objects are followed once a step reaches them, and none did in this recording.</Empty>;
  return (
    <div class="columns wide-right">
      <Card title="Objects" aside={search} about="Those that the recorded steps reached.">
        <Table<ObjectId>
          rows={found}
          pageSize={14}
          current={shown}
          isFuture={id => !hasHappened(objectOf(id))}
          columns={[
            { title: "Object", cell: id => <ObjectLink id={id} /> },
            numeric("Size", id => objectOf(id).size, bytes),
            numeric("Moves", id => movesOf.get(id)?.filter(move => move.space !== "freed").length ?? 0),
          ]}
        />
      </Card>
      <ObjectDetails key={shown} id={shown} />
    </div>
  );
}

export const objectView: View = {
  name: "object",
  title: "Object",
  sections: [
    {
      name: "Object",
      Content: Objects,
      stops: { noun: "change", events: () => stops.value },
      lists: ["objects", "moves", "layouts"],
    },
  ],
  knows: ({ class: type, method }) => method === undefined && instanceOf(type) !== undefined,
};
