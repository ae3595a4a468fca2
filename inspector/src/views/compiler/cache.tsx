// What came from the warm cache, and what did not and why.
import { flatRollup, sort } from "d3-array";
import { Bars, Card, Facts, useSearch } from "../../parts/layout";
import { ClassLink, MethodLink } from "../../parts/links";
import { EventTable, numeric } from "../../parts/table";
import type { CacheMiss, Compilation } from "../../recording/format";
import { fullMethodName } from "../../recording/names";
import { inOrder, recording, totals } from "../../recording/recording";
import { selectsMethod } from "../../state/selection";
import { bytes, capitalized, count } from "../../words";
import { compilationsOf, tierOf } from "./tiers";

const hits = recording.compilations.filter(compilation => compilation.warm);
const misses = recording.cacheMisses;
export const cacheEvents = [...hits, ...misses].sort(inOrder);

const reasons = sort(
  flatRollup(
    misses,
    same => same.length,
    miss => miss.why,
  ),
  ([, methods]) => -methods,
);

/** The class may never have been loaded, or by several loaders. */
function Culprit({ name }: { name: string }) {
  const [only, another] = recording.classes.flatMap((type, id) => (type.name === name ? [id] : []));
  return only !== undefined && another === undefined ? <ClassLink id={only} /> : <code>{name}</code>;
}

export const WhyMissed = ({ miss: { why, culprit } }: { miss: CacheMiss }) => (
  <>
    {why}
    {culprit && ": "}
    {culprit && <Culprit name={culprit} />}
  </>
);

function Hits() {
  const [found, search] = useSearch("Search methods", hits, ({ method }) => fullMethodName(method));
  const isOutgrown = ({ method }: Compilation) => compilationsOf.get(method)?.some(later => tierOf(later) === "full");
  return (
    <Card
      title="From the cache"
      aside={search}
      about="Machine code that earlier runs left behind is used again, once the VM has checked that all it relies on still holds."
    >
      <Facts
        facts={{
          Methods: count(totals.warmCompilations),
          "Classes from the boot image": `${count(totals.classesFromImage)} of ${count(totals.classesLoaded)}`,
        }}
      />
      <EventTable<Compilation>
        rows={found}
        empty="No code came from the cache."
        isSelected={({ method }) => selectsMethod(method)}
        columns={[
          { title: "Method", cell: ({ method }) => <MethodLink id={method} /> },
          { title: "Afterwards", cell: compilation => isOutgrown(compilation) && "hot enough for the full gear" },
          numeric("Code", ({ size = 0 }) => size, bytes),
        ]}
      />
    </Card>
  );
}

function Misses() {
  const [found, search] = useSearch(
    "Search",
    misses,
    ({ method, why, culprit = "" }) => `${fullMethodName(method)} ${why} ${culprit}`,
  );
  return (
    <Card
      title="Missed"
      aside={search}
      about="These methods got hot without code from the cache, and so were compiled in this run. Once enough of them miss, the cache learns them for the next."
    >
      <Facts facts={{ Methods: count(totals.cacheMisses) }} />
      {reasons.length > 1 && (
        <Bars
          bars={reasons.map(([why, value]) => ({ label: capitalized(why), value, text: count(value), tone: "engine" }))}
        />
      )}
      <EventTable<CacheMiss>
        rows={found}
        pageSize={8}
        empty={
          misses.length > 0 || totals.warmCompilations > 0
            ? undefined
            : "The cache was not asked: the run was too short to need it, or its options turn it off."
        }
        isSelected={({ method }) => selectsMethod(method)}
        columns={[
          { title: "Method", cell: ({ method }) => <MethodLink id={method} /> },
          { title: "Why", cell: miss => <WhyMissed miss={miss} /> },
        ]}
      />
    </Card>
  );
}

export const WarmCache = () => (
  <div class="columns">
    <Hits />
    <Misses />
  </div>
);
