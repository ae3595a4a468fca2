// The way that a request for a class took: up to the parents, and back down.
import { Card, classes, Empty, useSearch } from "../../parts/layout";
import { ClassLink, SiteLink } from "../../parts/links";
import { EventTable } from "../../parts/table";
import type { Request } from "../../recording/format";
import { loaderName } from "../../recording/names";
import { recording } from "../../recording/recording";
import { latest } from "../../state/moment";
import { selection } from "../../state/selection";

const OUTCOMES = {
  asked: "↑ not loaded here yet: asks its parent",
  "had it": "✓ has it already",
  "not found": "↓ cannot find it",
  defined: "✓ finds and defines it",
  refused: "✕ refuses to define it",
};

export function RequestPath({ request }: { request: Request }) {
  const loaders = [...new Set(request.path.map(({ loader }) => loader))].reverse();
  const visits = (loader: number, isUp: boolean) =>
    request.path.map(
      ({ loader: visited, what }, index) =>
        visited === loader &&
        (what === "asked") === isUp && (
          <span class={classes("visit", what.replace(" ", "-"))}>
            <span class="order">{index + 1}</span>
            {what === "asked" && loader === loaders[0] ? "not loaded here yet" : OUTCOMES[what]}
          </span>
        ),
    );
  return (
    <>
      <table class="request-path">
        <thead>
          <tr>
            <th>On the way up</th>
            <th>Loader</th>
            <th>On the way down</th>
          </tr>
        </thead>
        <tbody>
          {loaders.map(loader => (
            <tr>
              <td>{visits(loader, true)}</td>
              <th>
                <span>{loaderName(loader)}</span>
              </th>
              <td>{visits(loader, false)}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {request.shortcut && (
        <p class="about">
          The VM knew which built-in loader has this package, and went straight there without running{" "}
          <code>loadClass</code>.
        </p>
      )}
    </>
  );
}

export const DELEGATION =
  "A loader asks its parent before it looks for a class itself, so no program can replace a class of the JDK.";

function outcomeOf({ path, class: type }: Request): string {
  const last = path.at(-1);
  if (last?.what === "refused") return `refused by ${loaderName(last.loader)}`;
  const giver = path.findLast(({ what }) => what === "defined" || what === "had it");
  return type === undefined || !giver
    ? "not found"
    : `${giver.what === "defined" ? "defined by" : "already in"} ${loaderName(giver.loader)}`;
}

export function Requests() {
  const [requests, search] = useSearch("Search requests", recording.requests, request => request.name);
  const shown = latest(requests) ?? requests[0];
  return (
    <div class="columns">
      <Card
        title="Requests for classes"
        aside={search}
        about="Choose a time to see the way that its request took. What the JDK's classes ask of their own loader is not listed."
      >
        <EventTable
          rows={requests}
          empty="No request was recorded."
          isSelected={request => request.class !== undefined && request.class === selection.value.class}
          columns={[
            {
              title: "Class",
              cell: ({ class: type, name }) => (type === undefined ? <code>{name}</code> : <ClassLink id={type} />),
            },
            { title: "Asked of", cell: ({ path }) => path[0] && loaderName(path[0].loader) },
            { title: "Outcome", cell: outcomeOf },
          ]}
        />
      </Card>
      <Card title="The way of one request" about={DELEGATION}>
        {shown ? (
          <>
            <p>
              <code>{shown.name}</code>{" "}
              {shown.at && (
                <>
                  was wanted by <SiteLink site={shown.at} />
                </>
              )}
            </p>
            <RequestPath request={shown} />
          </>
        ) : (
          <Empty>None.</Empty>
        )}
      </Card>
    </div>
  );
}
