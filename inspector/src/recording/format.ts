// What the VM writes into a page. Each part is a script element that holds base64 of gzip of JSON:
// `main` is a Recording, `lists/N` a Batch, `steps/N` a Step[] that stands alone, and `code/N` a MachineCode[].
//
// Times and durations are whole microseconds, and `t` counts from the start of the VM. Sizes are bytes. An id is an
// index into its list. A field that does not apply is absent. Timed lists are only nearly in order, since threads race.

export type LoaderId = number;
export type ClassId = number;
export type MethodId = number;
export type ThreadId = number;
export type ObjectId = number;
export type StackId = number;
/** `step` is how many steps had been recorded: it happened after steps[step - 1] began, and shows from steps[step] on. */
export interface Timed {
  t: number;
  step: number;
}
/** A place in Java code. */
export interface Site {
  method: MethodId;
  bci: number;
  line?: number;
}
/** As Java writes it: "3", "5L", "1.5f", "2.0", "true", "'a'", "null"; "@12" is objects[12]; "@" is an object past the budget;
 *  "" is a slot that holds nothing yet; "^" is the second slot of a long or double. */
export type Value = string;

/** Records that come before those of the main part, by the names of their lists. */
export type Batch = Record<string, unknown[]>;

export interface Recording {
  batches: number;
  run: Run;
  totals: Totals;
  leftOut: { what: string; count?: number; why: string }[]; // `what` is a list's name; `why` a sentence
  loaders: Loader[];
  classes: Class[];
  methods: Method[];
  threads: Thread[];
  stacks: StackNode[];
  objects: HeapObject[];
  // Steps
  stepParts: StepPart[]; // stepParts[N] describes the part steps/N
  listings: Listing[];
  sources: Source[];
  // Classes
  classEvents: ClassEvent[];
  requests: Request[];
  pools: Pool[];
  resolutions: Resolution[];
  statics: StaticValue[];
  interned: Interned[];
  // Objects and the heap
  layouts: Layout[];
  moves: Move[];
  pauses: Pause[];
  phases: Phase[];
  heaps: HeapState[];
  collectionSets: CollectionSet[];
  marks: MarkEvent[];
  // The compiler and native code
  compilations: Compilation[];
  invalidations: Invalidation[];
  deoptimizations: Deoptimization[];
  cacheMisses: CacheMiss[];
  natives: NativeBinding[];
  // For findings and profiles
  allocations: AllocationSite[];
  humongous: Humongous[];
  locks: ContendedLock[];
  samples: Sample[];
}
export interface Run {
  command: string; // the main class or jar, with its arguments
  options: string[]; // the VM's
  version: string;
  pid: number;
  startedAt: number /* of the VM, in ms since 1970 */;
  processors: number;
  from: number;
  to: number; // what was recorded; from is 0 unless the recorder was started in a running VM
  ending: "exit" | "stopped"; // stopped: the VM ran on (jcmd)
  status?: number; // the process's, after System.exit, Runtime.halt or a signal; absent if main ended
  exitedBy?: string; // the thread that gave the status; after a signal, the library's "SIGINT handler" or the like
  uncaught: { t: number; step: number; thread: ThreadId; main?: true; class: ClassId; message?: string }[];
  collector: "Serial" | "Parallel" | "Concurrent Mark Sweep" | "G1";
  heapStart: number;
  heapLimit: number;
  regionSize: number;
  cardSize: number;
  pauseGoal: number;
  stepped: string[]; // the patterns that chose methods; [] means the program's own classes
  sampleInterval?: number; // if there are samples
}
/** Exact over from..to, whatever the lists left out. */
export interface Totals {
  steps: number;
  processorTime: number;
  peakResident: number;
  classesLoaded: number;
  classesFromImage: number;
  classesUnloaded: number;
  loadTime: number;
  verifyTime: number;
  initializeTime: number; // own times
  pauses: number;
  pauseTime: number;
  longestPause: number;
  concurrentTime: number;
  allocated: number;
  promoted: number;
  peakHeap: number;
  compilations: number;
  warmCompilations: number;
  cacheMisses: number;
  compileTime: number;
  deoptimizations: number;
  lockWaitTime: number;
  metaspace: number;
  codeSpace: number;
  internedStrings: number; // at the end
}
export interface Loader {
  name: string /* "boot", "platform", "app", its own name, or its class's */;
  class?: ClassId;
  parent?: LoaderId;
}
export interface Class {
  name: string; // as in Java: "p.A", "int[]"
  loader: LoaderId;
  super?: ClassId;
  source?: string /* as -verbose:class gives it */;
  file?: string /* "A.java"; only where there are steps */;
  own?: true; // the program's, not the JDK's
  interface?: true;
  hidden?: true;
}
export interface Method {
  class: ClassId;
  name: string;
  descriptor: string;
  parameters: string /* "int, String[]" */;
  static?: true;
  native?: true;
  size: number;
}
export interface Thread {
  name: string;
  virtual?: true;
  from?: number;
  to?: number;
}
/** A call tree: `parent` is the caller. */
export interface StackNode extends Site {
  parent?: StackId;
}

// Steps. A step is the state BEFORE its instruction runs.
export interface StepPart {
  first: number;
  count: number;
  t: number;
  lastSteps: { thread: ThreadId; step: number }[]; // of each thread that ran in it
}
export interface Step {
  t: number;
  thread: ThreadId;
  keep: number; // so many of this thread's frames, from the outermost, are as at its last step in this part
  frames: Frame[]; // the rest, outermost first; the last is running. Depth = keep + frames.length
  says: string; // the one sentence, with the values filled in. It names objects like "Point@12"
  objects?: ObjectState[]; // those in reach, if new in this part or changed
  // In reach are the nearest 48 from the top 8 frames, the running class's statics and the thread's last store.
  turned?: ObjectId[]; // those that came into reach or left it since the step before; a part begins with none in reach
}
/** A caller's bci is its call, so its return address is the next instruction of its listing; its arguments have left its stack. */
export interface Frame extends Site {
  kind?: "interpreted" | "compiled" | "inlined" | "native"; // absent for a stepped frame, which alone has the next two
  locals?: Value[];
  stack?: Value[] /* bottom first */;
  locked?: Value; // what a synchronized method holds
}
export interface ObjectState {
  id: ObjectId;
  address: number;
  space: Space;
  bytes: string; // hex, in memory order, at most the first 256 bytes. The header is drawn in model/object.h:
  // bytes 0-3 the class pointer, 4-7 the mark (little-endian: hash:25 self-forwarded:1 age:4 lock:2)
  hash?: number;
  age: number;
  lock: "unlocked" | "thin" | "inflated";
  values: Value[]; // one for each field of its Layout, or the first 32 elements
  text?: string; // a String's contents (up to 200 characters), or the name of the class that a Class stands for
}
export interface Listing {
  // of each method that was stepped
  method: MethodId;
  maxLocals: number;
  maxStack: number;
  code: {
    bci: number;
    op: string;
    operands?: string /* as javap: "#7", "1, 2" */;
    comment?: string /* "Method p/A.f:()V" */;
    constant?: number /* pool index */;
    target?: number;
    line?: number;
  }[];
  variables: { slot: number; name: string; type: string; from: number; to: number }[]; // bci range, end excluded; needs javac -g
  handlers: { from: number; to: number; target: number; type?: string }[];
}
export interface Source {
  classes: ClassId[];
  path: string;
  text: string;
} // of stepped classes, where it was found

// Classes
export interface ClassEvent extends Timed {
  class: ClassId;
  what: "load" | "verify" | "prepare" | "initialize" | "unload"; // "resolve" is `resolutions`
  thread?: ThreadId;
  duration?: number;
  endStep?: number /* if steps ran inside it */;
  own?: number /* without what is nested in it */;
  failed?: true;
  why?: string; // "new", "getstatic", "superclass of p.B", "in the boot image", "before the recording", ...
  at?: Site; // the instruction that triggered it
}
/** A request for a class that is not the JDK's own business, with the loaders that it passed, in order. */
export interface Request extends Timed {
  name: string;
  thread: ThreadId;
  class?: ClassId /* absent: not found */;
  at?: Site;
  path: {
    loader: LoaderId;
    what:
      | "asked" /* on the way up: not loaded yet */
      | "had it"
      | "not found" /* on the way down */
      | "defined"
      | "refused";
  }[];
  shortcut?: true; // the VM went straight to the built-in loader that has it, without running loadClass
}
export interface Pool {
  class: ClassId;
  entries: { index: number; tag: string; text: string; resolved?: true /* before the first step */ }[];
} // stepped classes; no Utf8 entries
export interface Resolution extends Timed {
  class: ClassId;
  index: number;
  to: string /* "field at offset 12 of p.A" */;
  address: number;
  targetClass?: ClassId;
  targetMethod?: MethodId;
  object?: ObjectId;
}
export interface StaticValue extends Timed {
  class: ClassId;
  name: string;
  type: string;
  value: Value;
  why: "prepared" | "constant" | "assigned";
} // stepped classes
export interface Interned extends Timed {
  text: string;
  object?: ObjectId;
  added: boolean /* or found */;
  by: "literal" | "intern";
  at?: Site;
} // by the program's code

// Objects: those that steps reached.
export type Space = "eden" | "survivor" | "old" | "humongous" | "image";
export interface HeapObject extends Timed {
  // when it was first seen
  class: ClassId;
  size: number;
  length?: number;
  address: number;
  space: Space;
  at?: Site;
  thread?: ThreadId;
  tlab?: boolean; // if a stepped instruction allocated it
}
export interface Move extends Timed {
  object: ObjectId;
  gc: number;
  space: Space | "freed";
  address?: number;
  age?: number;
}
export interface Layout {
  // of each class in `objects`. What no entry covers is padding
  class: ClassId;
  size: number /* of an instance; for an array, where its elements start */;
  element?: { type: string; size: number };
  fields: { offset: number; size: number; type: string; name: string; holder: ClassId; added?: true /* by the VM */ }[]; // by offset
}

// The heap
export interface Usage {
  eden: number;
  survivor: number;
  old: number;
  metaspace: number;
  edenCapacity: number;
  survivorCapacity: number;
  oldCapacity: number;
}
export interface Pause extends Timed {
  gc: number; // the number in the GC log; a cycle's pauses and phases share one
  kind: "young" | "concurrent start" | "mixed" | "full" | "initial mark" | "remark" | "cleanup";
  cause?: string;
  duration: number;
  before: Usage;
  after: Usage;
  parts: { name: string; duration: number }[];
  // If it evacuated:
  copied?: number;
  promoted?: number;
  cards?: number;
  workers?: number;
  ages?: number[] /* surviving bytes by age */;
  tenuringAge?: number;
  failed?: true;
}
export interface Phase extends Timed {
  gc: number;
  name: string;
  duration: number;
} // concurrent; "Mark Cycle" spans the others
/** Before and after pauses, after concurrent phases, and at both ends. Thinned out evenly in a long run. One entry for each region
 *  that was ever used; region i starts at heapStart + i * regionSize. */
export interface HeapState extends Timed {
  when: "start" | "before" | "after" | "phase" | "end";
  gc?: number;
  roles: string; // a letter each: F free, E eden, S survivor, O old, H humongous start, h its continuation
  used: number[]; // percent
  live?: number[]; // percent that the last marking found, for old regions
  dirty: number[]; // dirty cards, in old regions
  cards?: { region: number; dirty: number[] }[]; // which ones (numbered within the region), while there are at most 512
  groups?: number[]; // G1: the remembered set that tracks each region, or 0
  rememberedSets?: { group: number; cards: number; from: number[] /* regions that those cards lie in */ }[];
  freeLists?: { size: number /* smallest hole that the list takes */; holes: number; bytes: number }[]; // CMS
}
/** G1: how a mixed pause chose old regions. The young ones are always all taken. Best first. */
export interface CollectionSet extends Timed {
  gc: number;
  budget: number /* time left for old regions */;
  groups: {
    group: number;
    regions: number[];
    live: number;
    garbage: number;
    cards: number;
    predicted: number;
    taken: boolean;
    why: string;
  }[];
}
/** Marking, step by step, among `objects` (while at most 64 of them are alive). */
export interface MarkEvent extends Timed {
  gc: number;
  what:
    | "begin"
    | "roots"
    | "scan" /* `object` turned black */
    | "store" /* the program changed `object` */
    | "barrier" /* G1's snapshot barrier turned `object` grey */
    | "rescan" /* CMS went over dirty cards */
    | "end";
  object?: ObjectId;
  says: string;
  nodes: {
    object: ObjectId;
    colour: "white" | "grey" | "black" | "young" /* outside this marking: counts as live */;
    dirty?: true /* on a dirty card */;
    refs: { name: string; to: ObjectId }[];
  }[]; // all at "begin", then those that changed
}

// The compiler. A method is interpreted (tier 0) until its first compilation. Invalidated code gives way to the tier below.
export interface Compilation extends Timed {
  id: number /* as -XX:+PrintCompilation; not an index */;
  method: MethodId;
  tier: number /* 1 to 3 quick gear, 4 full gear */;
  duration: number;
  loop?: number /* on-stack replacement: the bci */;
  warm?: true /* from the warm cache */;
  address?: number;
  size?: number;
  failure?: string;
  inlined?: { method: MethodId; bci: number; depth: number; inlined: boolean; verdict: string }[]; // a tree in preorder
  code?: number; // its MachineCode is in the part code/N
}
export interface MachineCode {
  id: number;
  lines: [offset: number, text: string, site?: Site][];
}
export interface Invalidation extends Timed {
  id: number;
  method: MethodId;
  reason: string;
}
export interface Deoptimization extends Timed {
  thread: ThreadId;
  id?: number;
  at: Site;
  reason: string;
}
/** A method that got hot without code from the warm cache. There are none while the options turn that off. */
export interface CacheMiss extends Timed {
  method: MethodId;
  why: string /* as -Xlog:cache gives it */;
  culprit?: string /* the name of the class that `why` speaks of */;
}
export interface NativeBinding extends Timed {
  method: MethodId;
  how: "built in" | "by name" | "registered";
}

// For findings and profiles
/** Sampled whenever a thread needs a new buffer; `bytes` is the estimate that follows. */
export interface AllocationSite {
  stack?: StackId /* the innermost 8 frames */;
  class: ClassId;
  samples: number;
  bytes: number;
  promoted: number /* of `bytes` */;
  diedOld: number; /* promoted, and then freed: premature if soon */
}
export interface Humongous extends Timed {
  class: ClassId;
  size: number;
  stack?: StackId;
  freed?: number; /* t */
}
export interface ContendedLock {
  class: ClassId;
  stack?: StackId;
  count: number;
  waited: number;
  longest: number;
  t: number; /* of the longest */
}
export interface Sample {
  t: number;
  thread: ThreadId;
  stack?: StackId;
  in?: string; /* where no Java code ran: "native", "vm", "gc", "compiler" */
}
