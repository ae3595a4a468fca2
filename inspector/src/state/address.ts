// Keeps the view, the selection and the moment in the page's address, so that links and the Back button work.
import { batch, effect } from "@preact/signals";
import { recording, run } from "../recording/recording";
import { stepCount } from "../recording/steps";
import { END, goToEvent, goToStep, goToTime, moment, stepIndex } from "./moment";
import { openView, section, select, selection, view, type ViewName } from "./selection";

const SETTLING_MILLISECONDS = 250; // browsers limit how often an address may change

async function follow(views: ViewName[]) {
  const fields = new URLSearchParams(location.hash.slice(1));
  const below = (name: string, limit: number) => {
    const text = fields.get(name) ?? "";
    return /^\d+$/.test(text) && Number(text) < limit ? Number(text) : undefined;
  };
  const step = below("step", stepCount);
  const time = below("time", run.to + 1);
  if (step !== undefined) await goToStep(step);
  else if (time !== undefined) await goToTime(time);
  else goToEvent(END);
  batch(() => {
    openView(views.find(name => name === fields.get("view")) ?? "overview", fields.get("section") ?? "");
    select({
      class: below("class", recording.classes.length),
      method: below("method", recording.methods.length),
      object: below("object", recording.objects.length),
    });
  });
}

function address(): string {
  const now = moment.value;
  const when = now === END ? {} : now.step === stepIndex.value ? { step: now.step } : { time: now.t };
  const fields = Object.entries({ view: view.value, section: section.value, ...selection.value, ...when });
  const given = fields.filter(([, value]) => value !== undefined && value !== "");
  return `#${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}`;
}

/** Each change of view makes an entry in the browser's history; other changes update the entry. */
function keepAddress(): () => void {
  let last = { view: view.value, address: address() };
  return effect(() => {
    const next = { view: view.value, address: address() };
    if (next.view !== last.view) {
      history.replaceState(null, "", last.address);
      history.pushState(null, "", next.address);
    }
    last = next;
    const timer = setTimeout(() => history.replaceState(null, "", next.address), SETTLING_MILLISECONDS);
    return () => clearTimeout(timer);
  });
}

export async function followAddress(views: ViewName[]) {
  await follow(views);
  let stopKeeping = keepAddress();
  addEventListener("popstate", async () => {
    stopKeeping();
    await follow(views);
    stopKeeping(); // in case another change of address overtook this one
    stopKeeping = keepAddress();
  });
}
