import type { Reliance } from "../../abi/predictor.ts";
import type { FieldValues } from "../../abi/seed.ts";
import type { EntityData } from "../../abi/snapshot.ts";
import { freezeDeep } from "../../freeze.ts";
import type { SeenWorld, World } from "../game.ts";
import type { State } from "../state.ts";

/** What a client has in place of the parts of a world that only the room has. */
export interface StandIns {
  random(): number;
  /** The entities as a player saw them. */
  seen(player: string): readonly EntityData[];
  saved(player: string): Readonly<FieldValues>;
  /** Hears of each spawn, and of the fields that it was given. */
  onSpawn(id: number, fields: string[]): void;
  /** Hears of each use of a resource or of `onServer`. */
  onReliance(reliance: Reliance): void;
  /** Gives an entity of `seenBy` to the game. */
  showSeen(entity: EntityData): EntityData;
}

/** As in the room, only the fields that `rewind` names are of the past. */
function seenWorld(state: State, seen: readonly EntityData[], show: StandIns["showSeen"]): SeenWorld {
  const { rewind = {}, entities } = state.description;
  const rewound = (entity: EntityData): EntityData => {
    const { id, def, owner } = entity;
    const zeros = Object.entries(entities[def] ?? {}).map(([name, field]) => [name, field.default]);
    const latest = state.members.get(id)?.row.data() ?? { ...Object.fromEntries(zeros), ...entity };
    const past = (rewind[def] ?? []).filter((name) => name in entity).map((name) => [name, entity[name]]);
    return show(freezeDeep({ ...latest, owner, ...Object.fromEntries(past) }));
  };
  const all = (def: string): EntityData[] => {
    if (!Object.hasOwn(rewind, def)) throw new TypeError(`rewind does not name the kind ${def}`);
    return seen.filter((entity) => entity.def === def).map(rewound);
  };
  const get = (id: number): EntityData | undefined =>
    seen.filter((entity) => entity.id === id && Object.hasOwn(rewind, entity.def)).map(rewound)[0];
  // An entity's data has the fields that its kind declares.
  return { all, get } as SeenWorld;
}

/** The `world` that predicted code is handed: the engine's own, but for what only the room has or may do. */
export function clientWorld(world: World, state: State, standIns: StandIns): World {
  const leftToRoom = (): void => {};
  const spawn: World["spawn"] = (def, fields, options) => {
    const entity = world.spawn(def, fields, options);
    standIns.onSpawn(entity.id, Object.keys(fields ?? {}));
    return entity;
  };
  const resources = new Proxy(
    {},
    {
      get(_, name) {
        standIns.onReliance("resource");
        if (typeof name !== "string" || Object.hasOwn(world.resources, name))
          return Reflect.get(world.resources, name);
        throw new TypeError(
          `a client has no resource ${name}; to predict with it, give it sync(resource, world)`,
        );
      },
    },
  );
  return Object.freeze({
    // The methods are bound. The getters are not copied, and follow below.
    ...world,
    get tick() {
      return world.tick;
    },
    get globals() {
      return world.globals;
    },
    get tunables() {
      return world.tunables;
    },
    get options() {
      return world.options;
    },
    get players() {
      return world.players;
    },
    resources,
    spawn,
    random: standIns.random,
    saved: standIns.saved,
    seenBy: (player: string) => seenWorld(state, standIns.seen(player), standIns.showSeen),
    onServer: () => standIns.onReliance("server-code"),
    save: leftToRoom,
    wakeIn: leftToRoom,
  });
}
