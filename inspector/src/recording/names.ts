// What things of the program are called.
import { index } from "d3-array";
import type { ClassId, LoaderId, MethodId, ObjectId, Site, StackId, StackNode, ThreadId, Value } from "./format";
import { entry, recording } from "./recording";

export const classOf = (id: ClassId) => entry(recording.classes, id);
export const methodOf = (id: MethodId) => entry(recording.methods, id);
export const objectOf = (id: ObjectId) => entry(recording.objects, id);
export const isOwnMethod = (id: MethodId) => classOf(methodOf(id).class).own === true;

export const withoutPackage = (name: string) => name.slice(name.lastIndexOf(".") + 1);
export const className = (id: ClassId) => withoutPackage(classOf(id).name).replace(/\/0x0+/, "/0x");
export const loaderName = (id: LoaderId) => entry(recording.loaders, id).name;
export const threadName = (id: ThreadId) => entry(recording.threads, id).name || `unnamed thread ${id}`;
/** Without the outer classes, or a hidden class's address. */
export const objectName = (id: ObjectId) =>
  `${className(objectOf(id).class).replace(/^.*\$(?=[^\d$])|\/0x\w+/g, "")}@${id}`;
export const methodName = (id: MethodId) => `${className(methodOf(id).class)}.${methodOf(id).name}`;

export function fullMethodName(id: MethodId): string {
  const method = methodOf(id);
  return `${classOf(method.class).name}.${method.name}(${method.parameters})`;
}

export const objectIn = (value: Value): ObjectId | undefined =>
  /^@\d+$/.test(value) ? Number(value.slice(1)) : undefined;

/** Innermost frame first. */
export function framesOf(stack: StackId | undefined): StackNode[] {
  const frames = [];
  for (let id = stack; id !== undefined; id = entry(recording.stacks, id).parent)
    frames.push(entry(recording.stacks, id));
  return frames;
}

export const listings = index(recording.listings, listing => listing.method);
export const layouts = index(recording.layouts, layout => layout.class);

/** The name of an object's field, or the index of its element. */
export const slotName = (object: ObjectId, index: number) =>
  layouts.get(objectOf(object).class)?.fields[index]?.name ?? `[${index}]`;

const sourceLines = new Map(
  recording.sources.flatMap(source => {
    const lines = source.text.trimEnd().split(/\r\n|\r|\n/);
    return source.classes.map(id => [id, lines] as const);
  }),
);

export const sourceOf = (method: MethodId) => sourceLines.get(methodOf(method).class);
export const sourceLineOf = (site: Site) => sourceOf(site.method)?.[(site.line ?? 0) - 1]?.trim();
