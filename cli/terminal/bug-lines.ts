import { type Bug, placeOf } from "../../room/protocol/bug.ts";
import { counted } from "../../room/units.ts";
import type { BugChanges } from "../platform/bugs.ts";

const MAX_TITLE_LENGTH = 120;

export const STILL_REPLAYING = "Examples are still being replayed; `tickreel bugs` will have the rest.";

/** Such as "invariant noDebt: trader 1 has -4 gold (game.ts:38)". */
export function bugText(bug: Bug): string {
  const { kind, title } = bug;
  const place = placeOf(bug);
  const short = title.length > MAX_TITLE_LENGTH ? `${title.slice(0, MAX_TITLE_LENGTH)}…` : title;
  const words = {
    fault: `fault in ${short}`,
    invariant: `invariant ${short}`,
    "view-error": `view error: ${short}`,
    report: `report ${JSON.stringify(short)}`,
  };
  return words[kind] + (place ? ` (${place})` : "");
}

/** What a publish or a save says of the game's bugs. Nothing, if it has none that are of interest. */
export function describeBugChanges(changes: BugChanges | undefined): string[] {
  if (!changes) return [];
  const { changed, remaining, pending } = changes;
  const lines = changed.map(
    (bug) => `  ${bug.status.padEnd(9)}  ${bugText(bug)}${bug.unproven ? `: ${bug.unproven.reason}` : ""}`,
  );
  if (pending) lines.push(STILL_REPLAYING);
  else if (remaining > 0)
    lines.push(`${counted(remaining, "bug is", "bugs are")} not fixed; see \`tickreel bugs\`.`);
  return lines;
}
