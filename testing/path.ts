import { fileURLToPath } from "node:url";
import { showValue } from "../room/engine/values.ts";
import { TickreelError } from "../room/errors.ts";

export function pathOf(given: string | URL, what = "the game's folder"): string {
  if (given instanceof URL) return fileURLToPath(given);
  if (typeof given === "string") return given;
  throw new TickreelError("invalid-request", `expected the path of ${what}, but got ${showValue(given)}`);
}
