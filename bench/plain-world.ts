import type { Cue } from "../room/abi/cue.ts";
import type { EntityData, Snapshot } from "../room/abi/snapshot.ts";
import type { Game, World } from "../room/engine/game.ts";
import { restoreRandom } from "../room/engine/random.ts";

/** A literal's worth of properties, as an author would write it: `JSON.parse` gives objects of one fast shape. */
function literal<T>(value: T): T {
  return JSON.parse(JSON.stringify(value));
}

/**
 * Plays a game's joins, inputs, systems and invariants on plain objects, with no engine, from its first keyframe.
 * Gives the entities as they end.
 */
export function playOnPlainObjects(game: Game, keyframe: Snapshot, cues: Cue[], ticks: number): EntityData[] {
  const entities = literal(keyframe.entities);
  const byDef = new Map(
    Object.keys(game.entities).map((def) => [def, entities.filter((entity) => entity.def === def)]),
  );
  const random = restoreRandom(keyframe.random);
  let { nextId } = keyframe;
  const ignore = (): void => {};
  const parts = {
    tick: 0,
    dt: 1 / game.tickRate,
    globals: literal(keyframe.globals),
    tunables: game.tunables,
    players: [] as string[],
    // A list is replaced rather than changed, so it is safe to walk with no copy.
    all: (def: string): EntityData[] => byDef.get(def) ?? [],
    owned: (def: string, player: string): EntityData[] =>
      parts.all(def).filter(({ owner }) => owner === player),
    spawn(def: string, fields: object, { owner = null } = {}): EntityData {
      const defaults = Object.entries(game.entities[def] ?? {}).map(([name, field]) => [name, field.default]);
      const entity = literal({ id: nextId++, def, owner, ...Object.fromEntries(defaults), ...fields });
      byDef.set(def, [...parts.all(def), entity]);
      return entity;
    },
    despawn(gone: EntityData): void {
      byDef.set(
        gone.def,
        parts.all(gone.def).filter((entity) => entity !== gone),
      );
    },
    random: (): number => random.next(),
    log: ignore,
    beginPhase: ignore,
    endPhase: ignore,
  };
  // The benchmark's games use no more of the world than this.
  const world = parts as object as World;
  const steps = [...Object.values(game.systems ?? {}), ...Object.values(game.invariants ?? {})];
  for (let next = 0; parts.tick < ticks; ) {
    parts.tick += 1;
    for (let cue = cues[next]; cue?.tick === parts.tick; cue = cues[++next]) {
      if (cue.type === "input") game.onInput?.(world, cue.player, cue.input);
      else if (cue.type === "join") {
        parts.players.push(cue.player);
        // The game's types for a player's details are its own.
        game.onJoin?.(world, cue.player, { name: cue.name } as never);
      }
    }
    for (const step of steps) step(world);
  }
  return [...byDef.values()].flat().sort((a, b) => a.id - b.id);
}
