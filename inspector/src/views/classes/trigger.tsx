import { SiteLink } from "../../parts/links";
import type { ClassEvent } from "../../recording/format";

/** Why something happened to a class, if that is known. */
export const Trigger = ({ event: { why, at } }: { event: Pick<ClassEvent, "why" | "at"> }) =>
  why || at ? (
    <span>
      {why} {why && at && <span class="quiet">at</span>} {at && <SiteLink site={at} />}
    </span>
  ) : null;
