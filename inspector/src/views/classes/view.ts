// The Classes view: loaders, and how each class came to life.
import { computed } from "@preact/signals";
import { endOf, inOrder, recording } from "../../recording/recording";
import type { View } from "../../shell/view";
import { ClassBrowser, shownClass } from "./browser";
import { eventsOfClass, resolutionsOfClass, staticsOfClass } from "./life";
import { ClassOrder, eventsInScope } from "./order";
import { Requests } from "./requests";
import { StringTable } from "./strings";

const changesOfShownClass = computed(() => {
  const type = shownClass() ?? -1;
  const events = eventsOfClass.get(type) ?? [];
  return [
    ...events,
    ...events.filter(event => event.what === "initialize" && event.duration).map(endOf),
    ...(resolutionsOfClass.get(type) ?? []),
    ...(staticsOfClass.get(type)?.flat() ?? []),
  ].sort(inOrder);
});

export const classesView: View = {
  name: "classes",
  title: "Classes",
  sections: [
    {
      name: "Life of a class",
      Content: ClassBrowser,
      stops: { noun: "change", events: () => changesOfShownClass.value },
      lists: ["classes", "classEvents", "requests", "pools", "resolutions", "statics"],
    },
    {
      name: "In order",
      Content: ClassOrder,
      stops: { noun: "class event", events: eventsInScope },
      lists: ["classEvents"],
    },
    {
      name: "Delegation",
      Content: Requests,
      stops: { noun: "request", events: () => recording.requests },
      lists: ["requests"],
    },
    {
      name: "String table",
      Content: StringTable,
      stops: { noun: "string", events: () => recording.interned },
      lists: ["interned"],
    },
  ],
  knows: () => true,
};
