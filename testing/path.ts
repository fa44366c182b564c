import { fileURLToPath } from "node:url";
import { showValue } from "../room/engine/values.ts";
import { TickreelError } from "../room/errors.ts";

/** A path that was given as text or as a file URL. `what` names it in the error. */
export function pathOf(given: string | URL, what = "the game's folder"): string {
  if (given instanceof URL) return fileURLToPath(given);
  if (typeof given === "string") return given;
  throw new TickreelError("invalid-request", `expected the path of ${what}, but got ${showValue(given)}`);
}
