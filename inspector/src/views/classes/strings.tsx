// What the program asked of the string table.
import { Card, Tag, useSearch } from "../../parts/layout";
import { ObjectLink, SiteLink } from "../../parts/links";
import { EventTable } from "../../parts/table";
import { recording, totals } from "../../recording/recording";
import { selection } from "../../state/selection";
import { plural } from "../../words";

export function StringTable() {
  const [interned, search] = useSearch("Search strings", recording.interned, ({ text }) => text);
  return (
    <Card
      title="String table"
      aside={search}
      about={`The VM keeps one String object for each text that is a literal or was interned, which is why equal literals are the same object. The table ended with ${plural(totals.internedStrings, "string")}; these are the program's own uses of it.`}
    >
      <EventTable
        rows={interned}
        pageSize={16}
        empty="The program's code used none."
        isSelected={({ object }) => object !== undefined && object === selection.value.object}
        columns={[
          { title: "Text", cell: ({ text }) => <code>{JSON.stringify(text)}</code> },
          { title: "Through", cell: ({ by }) => (by === "literal" ? "a literal" : <code>intern()</code>) },
          { title: "Outcome", cell: ({ added }) => (added ? <Tag tone="good">added</Tag> : <Tag>already there</Tag>) },
          { title: "Object", cell: ({ object }) => object !== undefined && <ObjectLink id={object} /> },
          { title: "Where", cell: ({ at }) => at && <SiteLink site={at} /> },
        ]}
      />
    </Card>
  );
}
