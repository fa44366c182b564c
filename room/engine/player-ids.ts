import type { Player } from "../abi/snapshot.ts";

const ARRAY_WRITERS = ["copyWithin", "fill", "pop", "push", "reverse", "shift", "sort", "splice", "unshift"];

function refuse(): never {
  throw new TypeError("world.players cannot be changed; change a copy, such as [...world.players]");
}

/** A frozen array alone would let `reverse` and `sort` pass until a second player joined, and not name itself. */
const REFUSALS = Object.fromEntries(ARRAY_WRITERS.map((name) => [name, { value: refuse }]));

const lists = new WeakMap<readonly Player[], readonly string[]>();

/** `world.players`: the players' ids, as a list that is a fault to change. */
export function playerIds(players: readonly Player[]): readonly string[] {
  const known = lists.get(players);
  if (known) return known;
  const ids = Object.freeze(
    Object.defineProperties(
      players.map(({ id }) => id),
      REFUSALS,
    ),
  );
  lists.set(players, ids);
  return ids;
}
