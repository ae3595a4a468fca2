// Loaders and classes on the left, and one class's life on the right.
import { sort } from "d3-array";
import { useMemo, useState } from "preact/hooks";
import { Card, Empty, Facts, Tag, useSearch } from "../../parts/layout";
import { ClassLink } from "../../parts/links";
import { Table } from "../../parts/table";
import type { ClassId, LoaderId } from "../../recording/format";
import { classOf, loaderName } from "../../recording/names";
import { recording } from "../../recording/recording";
import { hasHappened } from "../../state/moment";
import { selection } from "../../state/selection";
import { ConstantPool, Statics } from "./constants";
import { eventsOfClass, stateOf } from "./life";
import { LoaderTree } from "./loaders";
import { DELEGATION, RequestPath } from "./requests";
import { Stages } from "./stages";

// The program's own come first.
const listedClasses = sort(eventsOfClass.keys(), id => (classOf(id).own && !classOf(id).hidden ? 0 : 1));

export const shownClass = (): ClassId | undefined => selection.value.class ?? listedClasses[0];

function ClassDetails({ id }: { id: ClassId }) {
  const type = classOf(id);
  const request = recording.requests.find(({ class: found }) => found === id);
  const pool = recording.pools.find(({ class: owner }) => owner === id);
  return (
    <div class="rows">
      <Card title={type.name} class="subject" aside={<Tag tone="loading">{stateOf(id)}</Tag>}>
        <Facts
          facts={{
            Loader: loaderName(type.loader),
            Superclass: type.super !== undefined && <ClassLink id={type.super} />,
            From: type.source?.replace(/^shared objects file$/, "the boot image, which the VM maps at its start"),
          }}
        />
        {eventsOfClass.has(id) ? (
          <Stages type={id} />
        ) : (
          <Empty>Nothing was recorded of its loading. Array classes have no class file: the VM makes them.</Empty>
        )}
      </Card>
      <Statics type={id} />
      {pool ? (
        <ConstantPool key={id} pool={pool} />
      ) : (
        <p class="quiet">Static fields and constant pools are recorded for the classes that are stepped.</p>
      )}
      {request && (
        <Card title="How it was found" about={DELEGATION}>
          <RequestPath request={request} />
        </Card>
      )}
    </div>
  );
}

export function ClassBrowser() {
  const [loader, setLoader] = useState<LoaderId>();
  const ofLoader = useMemo(
    () => listedClasses.filter(id => loader === undefined || classOf(id).loader === loader),
    [loader],
  );
  const [found, search] = useSearch("Search classes", ofLoader, id => classOf(id).name);
  const shown = shownClass();
  return (
    <div class="columns wide-right">
      <div class="rows">
        <Card title="Loaders" about="Each loader's parent is above it.">
          <LoaderTree chosen={loader} onChoose={setLoader} />
        </Card>
        <Card title="Classes" aside={search}>
          <Table
            rows={found}
            pageSize={10}
            current={shown}
            isFuture={id => !eventsOfClass.get(id)?.some(hasHappened)}
            columns={[
              { title: "Class", cell: id => <ClassLink id={id} /> },
              { title: "Now", class: "whole", cell: stateOf },
            ]}
          />
        </Card>
      </div>
      {shown !== undefined && <ClassDetails id={shown} />}
    </div>
  );
}
