// What a view gives the page around it.
import type { FunctionComponent } from "preact";
import type { Timed } from "../recording/format";
import type { Selection, ViewName } from "../state/selection";

export interface Section {
  name: string;
  Content: FunctionComponent;
  /** What the timeline's buttons move between, in order. Without it they move by steps. */
  stops?: { noun: string; events: () => readonly Timed[] };
  /** The lists of the recording that it draws on, to say what was left out of them. */
  lists: string[];
}

export interface View {
  name: ViewName;
  title: string;
  sections: Section[];
  /** Whether it has anything on that selection. */
  knows?: (selection: Selection) => boolean;
  /** Moves the timeline to where the selection shows. */
  reveal?: (selection: Selection) => unknown;
}
