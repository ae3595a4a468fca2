import { recording } from "../recording/recording";
import { capitalized, count } from "../words";

const spelled = (listName: string) => capitalized(listName.replace(/[A-Z]/g, letter => ` ${letter.toLowerCase()}`));

/** What the budgets kept out of those lists of the recording, or out of any. */
export function LeftOut({ lists }: { lists?: string[] }) {
  const gaps = recording.leftOut.filter(gap => lists?.includes(gap.what) ?? true);
  return gaps.length === 0 ? null : (
    <aside class="left-out" aria-label="Left out">
      <strong>Left out</strong>
      <ul>
        {gaps.map(gap => (
          <li>
            {spelled(gap.what)}
            {gap.count !== undefined && ` (${count(gap.count)})`}: {gap.why}
          </li>
        ))}
      </ul>
    </aside>
  );
}
