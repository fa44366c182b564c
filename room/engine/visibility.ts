import type { FieldDescription, FieldDescriptions } from "../abi/description.ts";
import { SPECTATOR } from "../abi/frame.ts";
import type { FieldValues } from "../abi/seed.ts";

/** Why a write is refused while the game's `visible` runs. */
export const VISIBLE_READS = "visible only reads the world";

/** How much of something a viewer may see. A field is shown to those at or above its own level. */
const CLEARANCE = { all: 0, owner: 1, none: 2 };

/** The level at which a viewer sees what `owner` owns. A null viewer sees everything. */
export function clearanceOf(viewer: string | null, owner: string | null): number {
  if (viewer === null) return CLEARANCE.none;
  return viewer === owner && viewer !== SPECTATOR ? CLEARANCE.owner : CLEARANCE.all;
}

export function isShown({ visible = "all" }: FieldDescription, clearance: number): boolean {
  return CLEARANCE[visible] <= clearance;
}

/** Those of the values that are shown at this clearance. */
export function shownValues(fields: FieldDescriptions, values: FieldValues, clearance: number): FieldValues {
  const shown = Object.entries(fields).filter(([, field]) => isShown(field, clearance));
  return Object.fromEntries(shown.map(([name]) => [name, values[name]]));
}
