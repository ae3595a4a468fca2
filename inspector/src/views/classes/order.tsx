// Everything that happened to classes, in its order.
import { signal } from "@preact/signals";
import { Card, Choice, Tag, useSearch } from "../../parts/layout";
import { ClassLink } from "../../parts/links";
import { EventTable, numeric } from "../../parts/table";
import type { ClassEvent } from "../../recording/format";
import { classOf } from "../../recording/names";
import { recording } from "../../recording/recording";
import { selection } from "../../state/selection";
import { duration } from "../../words";
import { Trigger } from "./trigger";

const ownEvents = recording.classEvents.filter(event => classOf(event.class).own);
const scope = signal(ownEvents.length > 0 ? "The program's" : "All");

export const eventsInScope = () => (scope.value === "All" ? recording.classEvents : ownEvents);

export function ClassOrder() {
  const [events, search] = useSearch("Search classes", eventsInScope(), event => classOf(event.class).name);
  const choice = (
    <Choice
      label="Classes"
      options={["The program's", "All"]}
      value={scope.value}
      onChange={chosen => (scope.value = chosen)}
    />
  );
  return (
    <Card
      title="In order"
      aside={[choice, search]}
      about="The VM is lazy: it loads, links and initializes a class only when something needs that, and superclasses first."
    >
      <EventTable<ClassEvent>
        rows={events}
        pageSize={16}
        isSelected={event => event.class === selection.value.class}
        columns={[
          {
            title: "Stage",
            cell: ({ what, failed }) => (
              <Tag tone={failed ? "bad" : what === "initialize" ? "loading" : undefined}>
                {what}
                {failed && " failed"}
              </Tag>
            ),
          },
          { title: "Class", cell: event => <ClassLink id={event.class} /> },
          { title: "Because of", cell: event => <Trigger event={event} /> },
          numeric(
            "Took",
            event => event.duration ?? 0,
            time => (time ? duration(time) : ""),
          ),
        ]}
      />
    </Card>
  );
}
