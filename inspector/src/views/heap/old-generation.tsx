// What G1 and CMS keep on the old generation.
import { Card, Tag } from "../../parts/layout";
import { numeric, Table } from "../../parts/table";
import type { HeapState, Pause } from "../../recording/format";
import { recording } from "../../recording/recording";
import { bytes, count, duration } from "../../words";

const REGIONS_NAMED = 8;

const regionList = (regions: number[]) =>
  regions.slice(0, REGIONS_NAMED).join(", ") +
  (regions.length > REGIONS_NAMED ? ` and ${count(regions.length - REGIONS_NAMED)} more` : "");

export function ChosenRegions({ pause }: { pause?: Pause }) {
  const set = recording.collectionSets.find(({ gc }) => gc === pause?.gc);
  return !set ? null : (
    <Card
      title={`Collection set of GC(${set.gc})`}
      about={`G1 takes all young regions, and then groups of old ones, garbage first, while it expects to meet its pause goal. Here ${duration(Math.max(set.budget, 0))} was left for old regions.`}
    >
      <Table<(typeof set.groups)[number]>
        rows={set.groups}
        columns={[
          { title: "Regions", cell: group => regionList(group.regions) },
          numeric("Garbage", group => group.garbage, bytes),
          numeric("Alive", group => group.live, bytes),
          numeric("Cards", group => group.cards),
          numeric("Predicted", group => group.predicted, duration),
          {
            title: "Choice",
            cell: ({ taken, why }) => (
              <>
                <Tag tone={taken ? "good" : undefined}>{taken ? "taken" : "left"}</Tag> {why}
              </>
            ),
          },
        ]}
      />
    </Card>
  );
}

export const RememberedSets = ({ state: { rememberedSets, groups = [] } }: { state: HeapState }) =>
  rememberedSets?.length ? (
    <Card
      title="Remembered sets"
      about="To empty old regions, G1 must find the references into them. Each group's set names the cards, elsewhere in the heap, that hold some."
    >
      <Table<(typeof rememberedSets)[number]>
        rows={rememberedSets}
        pageSize={8}
        columns={[
          { title: "Set", cell: set => set.group },
          {
            title: "For regions",
            cell: set => regionList(groups.flatMap((group, region) => (group === set.group ? [region] : []))),
          },
          numeric("Cards", set => set.cards),
          { title: "Which lie in regions", cell: set => regionList(set.from) },
        ]}
      />
    </Card>
  ) : null;

export const FreeLists = ({ state: { freeLists } }: { state: HeapState }) =>
  freeLists ? (
    <Card
      title="Free lists"
      about="CMS does not move old objects. It sweeps the dead into holes, lists those by size, and promotes into them."
    >
      <Table<(typeof freeLists)[number]>
        rows={freeLists}
        pageSize={8}
        empty="There are no holes now."
        columns={[
          numeric("Holes of at least", list => list.size, bytes),
          numeric("Holes", list => list.holes),
          numeric("In all", list => list.bytes, bytes),
        ]}
      />
    </Card>
  ) : null;
