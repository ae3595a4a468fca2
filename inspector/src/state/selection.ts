// Which view is open, and what is selected in all of them.
import { batch, signal } from "@preact/signals";
import type { ClassId, MethodId, ObjectId } from "../recording/format";
import { methodOf, objectOf } from "../recording/names";

export type ViewName = "overview" | "step" | "classes" | "object" | "heap" | "compiler" | "findings" | "profile";

/** A method or an object brings its class along. */
export interface Selection {
  class?: ClassId;
  method?: MethodId;
  object?: ObjectId;
}

export const view = signal<ViewName>("overview");
/** The open section of that view; its first if empty. */
export const section = signal("");
export const selection = signal<Selection>({});

export function openView(name: ViewName, sectionName = "") {
  batch(() => {
    view.value = name;
    section.value = sectionName;
  });
}

export function select(chosen: Selection) {
  const { method, object } = chosen;
  const owner = method !== undefined ? methodOf(method) : object !== undefined ? objectOf(object) : chosen;
  selection.value = { ...chosen, class: owner.class };
}

/** Whether the selection is this method, or its class as a whole. */
export function selectsMethod(id: MethodId): boolean {
  const { method, class: type } = selection.value;
  return method === undefined ? methodOf(id).class === type : method === id;
}
