import type { EntityPatch } from "../abi/cue.ts";
import type { HistoryData } from "../abi/history.ts";
import type { Snapshot } from "../abi/snapshot.ts";
import { TickreelError } from "../errors.ts";
import { checksumOf } from "./checksum.ts";
import { Row } from "./row.ts";
import { GLOBALS_ID } from "./schema.ts";
import type { State } from "./state.ts";
import { copyAs, Misfit } from "./values.ts";

/** `resources` are the saved forms of the state's resources. */
export function takeSnapshot(state: State, resources: Snapshot["resources"]): Snapshot {
  return {
    tick: state.tick,
    checksum: checksumOf(state),
    nextId: state.nextId,
    random: state.random.state,
    ...(state.loadSeed !== undefined && { loadSeed: state.loadSeed, startTime: state.startTime }),
    ...(state.description.options && { options: state.options }),
    ...(state.description.saved && { saved: [...state.saved.entries] }),
    ...(state.sleptMs > 0 && { sleptMs: state.sleptMs }),
    ...(state.wakeAtMs !== undefined && { wakeAtMs: state.wakeAtMs }),
    players: state.players.map((player) => ({ ...player })),
    globals: state.globals.row.fields(),
    tuned: Object.fromEntries(state.tuned),
    entities: Array.from(state.members.values(), ({ row }) => row.data()).sort((a, b) => a.id - b.id),
    resources,
    ...(state.history && { history: state.history.data() }),
    phases: Array.from(state.phases.values(), (phase) => ({ ...phase })),
    broken: [...state.broken],
    locked: state.locked,
    ended: state.ended,
  };
}

/** Stores the values that still have a field. Bounds are not checked: these values were played. */
function fillRow(row: Row, values: Record<string, unknown>): void {
  for (const name of Object.keys(values)) {
    const slot = row.layout.slotsByName.get(name);
    if (!slot) continue;
    try {
      row.store(slot, copyAs(slot.field.type, values[name], slot.label));
    } catch (error) {
      if (!(error instanceof Misfit)) throw error;
      const advice = "keep its type, or give it a new name and { was: [] } to start it from its default";
      throw new TickreelError(
        "schema-mismatch",
        `a stored value no longer fits: ${error.message}; ${advice}`,
      );
    }
  }
}

/** Changes an entity or, where the patch has a `def`, puts a new one in its place. */
export function applyPatch(state: State, patch: EntityPatch): void {
  const population = patch.def === undefined ? undefined : state.populations.get(patch.def);
  if (population) {
    state.remove(patch.id);
    state.add(population, new Row(population.kind.layout, patch.id));
  }
  const row = state.members.get(patch.id)?.row ?? (patch.id === GLOBALS_ID ? state.globals.row : undefined);
  if (!row) return;
  if (patch.owner !== undefined) row.owner = patch.owner;
  fillRow(row, patch);
}

function restoreHistory(state: State, history: HistoryData): void {
  const despawned = new Map(history.despawned.map((entity) => [entity.id, entity]));
  state.history?.restore(history, (id) => {
    const entity = despawned.get(id);
    const layout = entity && state.populations.get(entity.def)?.kind.layout;
    if (!layout) return state.members.get(id)?.row;
    const row = new Row(layout, id);
    row.alive = false;
    row.owner = entity.owner;
    fillRow(row, entity);
    return row;
  });
}

/** Fills a state that has the snapshot as its genesis. Resources are loaded separately. */
export function restoreSnapshot(state: State, snapshot: Snapshot, onMisfit: (message: string) => void): void {
  state.tick = snapshot.tick;
  state.nextId = snapshot.nextId;
  state.players = snapshot.players.map((player) => ({ ...player }));
  state.locked = snapshot.locked;
  state.ended = snapshot.ended;
  fillRow(state.globals.row, snapshot.globals);
  for (const entity of snapshot.entities) applyPatch(state, entity);
  for (const [name, value] of Object.entries(snapshot.tuned))
    if (state.canTune(name, value)) state.tune(name, value);
  for (const phase of snapshot.phases) state.phases.set(phase.type, { ...phase });
  for (const name of snapshot.broken) state.broken.add(name);
  state.sleptMs = snapshot.sleptMs ?? 0;
  state.wakeAtMs = snapshot.wakeAtMs;
  // A keyframe of code that declared no saved data has none for its players.
  const saved = snapshot.saved ?? snapshot.players.map(({ id, bot }) => ({ player: id, bot, values: {} }));
  for (const { player, bot, values } of saved) state.saved.add(player, bot, values, onMisfit);
  if (snapshot.history) restoreHistory(state, snapshot.history);
}
