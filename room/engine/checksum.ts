import { stringifyExact } from "../exact-json.ts";
import { Hasher } from "./hasher.ts";
import type { Row } from "./row.ts";
import type { State } from "./state.ts";

const hasher = new Hasher();

/**
 * A `json` field is covered by the hash that its tree keeps, so a large one costs only what changed in it. Worlds with
 * no start time, the observed ones and those that began under version 1 of the build interface, cover its `text`.
 */
function hashRow(row: Row, json: "tree" | "text"): void {
  hasher.words(row.id, 0);
  hasher.text(row.owner);
  hasher.numbers(row.numbers);
  for (const value of row.others) {
    if (typeof value !== "object") hasher.text(String(value));
    else if (json === "tree") hasher.number(value.hash);
    else hasher.text(value.exactText);
  }
}

function byName([a]: [string, unknown], [b]: [string, unknown]): number {
  return a < b ? -1 : 1;
}

/**
 * Covers the world, but not resources, whose bytes may differ for one state, nor which invariants are broken,
 * so that adding an invariant changes no checksum. Observed sessions hold these checksums and have no
 * build of their own, so the algorithm is part of their format.
 */
export function checksumOf(state: State): string {
  const json = state.startTime === undefined ? "text" : "tree";
  hasher.begin();
  hasher.number(state.tick);
  hasher.number(state.nextId);
  hasher.number(Number(state.locked));
  hasher.numbers(state.random.digest);
  hasher.text(state.ended);
  for (const { id } of state.players) hasher.text(id);
  for (const [name, value] of state.tuned) {
    hasher.text(name);
    hasher.text(String(value));
  }
  for (const { type, index, fromTick, open } of state.phases.values()) {
    hasher.text(type);
    hasher.number(index);
    hasher.number(fromTick);
    hasher.number(Number(open));
  }
  if (state.sleptMs > 0 || state.wakeAtMs !== undefined)
    hasher.numbers([state.sleptMs, state.wakeAtMs ?? -1]);
  for (const { values } of state.saved.entries)
    hasher.text(stringifyExact(Object.entries(values).sort(byName)));
  if (state.history) hasher.text(stringifyExact({ ...state.history.data(), despawned: [] }));
  hashRow(state.globals.row, json);
  for (const { kind, rows } of state.populationsByName) {
    if (rows.length > 0) hasher.text(kind.layout.def);
    for (const row of rows) hashRow(row, json);
  }
  return hasher.hex();
}
