// The Compiler view: tiers, deoptimizations, the warm cache and native methods.
import { Card, useSearch } from "../../parts/layout";
import { MethodLink } from "../../parts/links";
import { EventTable } from "../../parts/table";
import { fullMethodName, methodOf, threadName } from "../../recording/names";
import { recording } from "../../recording/recording";
import type { View } from "../../shell/view";
import { selectsMethod } from "../../state/selection";
import { cacheEvents, WarmCache } from "./cache";
import { DeoptimizedAt, episodes, Methods } from "./methods";
import { compilationById, compiledMethods } from "./tiers";

function Deoptimizations() {
  const [found, search] = useSearch(
    "Search",
    recording.deoptimizations,
    event => `${fullMethodName(event.at.method)} ${event.reason}`,
  );
  const codeOf = (id = -1) => {
    const compilation = compilationById.get(id);
    return compilation ? <MethodLink id={compilation.method} /> : <span class="quiet">not recorded</span>;
  };
  return (
    <Card
      title="Deoptimizations"
      aside={search}
      about="Compiled code bets that what has not happened so far never will. When it does, the interpreter takes over that very call, and the method can be compiled again without the bet."
    >
      <EventTable
        rows={found}
        pageSize={14}
        isSelected={event => selectsMethod(event.at.method)}
        columns={[
          { title: "Reason", cell: event => event.reason },
          { title: "Where", cell: event => <DeoptimizedAt event={event} /> },
          { title: "Compiled method", cell: event => codeOf(event.id) },
          { title: "Thread", cell: event => threadName(event.thread) },
        ]}
      />
    </Card>
  );
}

const BINDINGS = {
  "built in": "built into the VM",
  "by name": "found by name in a library",
  registered: "registered by a library",
};

function NativeMethods() {
  const [found, search] = useSearch("Search methods", recording.natives, ({ method }) => fullMethodName(method));
  return (
    <Card
      title="Native methods"
      aside={search}
      about="A native method has no bytecode. Before its first call, the VM binds it to a function in C."
    >
      <EventTable
        rows={found}
        pageSize={16}
        isSelected={({ method }) => selectsMethod(method)}
        columns={[
          { title: "Method", cell: ({ method }) => <MethodLink id={method} /> },
          { title: "Its function was", cell: ({ how }) => BINDINGS[how] },
        ]}
      />
    </Card>
  );
}

export const compilerView: View = {
  name: "compiler",
  title: "Compiler",
  sections: [
    {
      name: "Methods",
      Content: Methods,
      stops: { noun: "change", events: () => episodes.value },
      lists: ["compilations", "invalidations", "deoptimizations", "code", "inlining"],
    },
    {
      name: "Deoptimizations",
      Content: Deoptimizations,
      stops: { noun: "deoptimization", events: () => recording.deoptimizations },
      lists: ["deoptimizations"],
    },
    {
      name: "Warm cache",
      Content: WarmCache,
      stops: { noun: "method", events: () => cacheEvents },
      lists: ["compilations", "cacheMisses"],
    },
    {
      name: "Native methods",
      Content: NativeMethods,
      stops: { noun: "binding", events: () => recording.natives },
      lists: ["natives"],
    },
  ],
  knows: ({ class: type, method }) =>
    method !== undefined || compiledMethods.some(compiled => methodOf(compiled).class === type),
};
