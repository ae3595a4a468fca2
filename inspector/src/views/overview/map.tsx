// The four parts of the VM, as a map of this page.
import type { ComponentChildren } from "preact";
import { recording, run, totals } from "../../recording/recording";
import { stepCount } from "../../recording/steps";
import { openView, type ViewName } from "../../state/selection";
import { bytes, count, duration, plural } from "../../words";
import { ownClassCount } from "./story";

interface PlaceProperties {
  name: string;
  figure: string;
  detail: string;
  to: [ViewName, string?];
}

const Place = ({ name, figure, detail, to }: PlaceProperties) => (
  <button class="place" onClick={() => openView(...to)}>
    <span>{name}</span>
    <strong>{figure}</strong>
    <small>{detail}</small>
  </button>
);

interface PartProperties {
  title: string;
  tone: string;
  about: string;
  children: ComponentChildren;
}

const Part = ({ title, tone, about, children }: PartProperties) => (
  <section class={`part ${tone}`} aria-label={title}>
    <h2>{title}</h2>
    <p>{about}</p>
    <div class="places">{children}</div>
  </section>
);

const Flow = ({ name, children }: { name: string; children: string }) => <p class={`flow ${name}`}>{children}</p>;

export const MachineMap = () => (
  <div class="machine-map">
    <Part title="Class loaders" tone="loading" about="Find class files, check them and make them ready.">
      <Place
        name="Classes"
        figure={count(totals.classesLoaded)}
        detail={ownClassCount ? `${count(ownClassCount)} of them the program's` : "none of them the program's"}
        to={["classes"]}
      />
      <Place
        name="Loaders"
        figure={count(recording.loaders.length)}
        detail={`answered ${plural(recording.requests.length, "request")}`}
        to={["classes", "Delegation"]}
      />
    </Part>
    <Flow name="fills">fill</Flow>
    <Part title="Runtime data areas" tone="memory" about="Hold all that the program knows.">
      <Place
        name="Method area"
        figure={bytes(totals.metaspace)}
        detail="classes, constants, bytecode"
        to={["classes"]}
      />
      <Place name="Heap" figure={bytes(totals.peakHeap)} detail="of objects, at its fullest" to={["heap"]} />
      <Place
        name="Stacks"
        figure={plural(recording.threads.length, "thread")}
        detail="each with its frames and pc"
        to={["step"]}
      />
    </Part>
    <Flow name="runs">works on</Flow>
    <Part title="Execution engine" tone="engine" about="Runs the bytecode, and clears up after it.">
      <Place
        name="Interpreter"
        figure={stepCount ? plural(stepCount, "step") : "not stepped"}
        detail={stepCount ? "to go through, forward and back" : "runs every method at first"}
        to={["step"]}
      />
      <Place
        name="Compiler"
        figure={plural(totals.compilations - totals.warmCompilations, "compilation")}
        detail={`and ${count(totals.warmCompilations)} from the warm cache`}
        to={["compiler"]}
      />
      <Place
        name="Garbage collector"
        figure={plural(totals.pauses, "pause")}
        detail={totals.pauses ? `${run.collector}; the longest ${duration(totals.longestPause)}` : run.collector}
        to={["heap", "Collections"]}
      />
    </Part>
    <Flow name="calls">calls</Flow>
    <Part title="Native interface" tone="native" about="Reaches C, and through it the system.">
      <Place
        name="Native methods"
        figure={count(recording.natives.length)}
        detail="bound to functions in C"
        to={["compiler", "Native methods"]}
      />
    </Part>
  </div>
);
