import type { Entry } from "../abi/entry.ts";
import type { Viewer } from "../abi/frame.ts";
import { stringifyExact } from "../exact-json.ts";
import type { Member } from "./kind.ts";
import type { Slot } from "./layout.ts";
import type { Row } from "./row.ts";
import type { State } from "./state.ts";

/** How much of an entity a viewer may see. A field is shown to those at or above its own level. */
const CLEARANCE = { all: 0, owner: 1, none: 2 };

/** A row's values when frames were last made. */
interface Shown {
  owner: string | null;
  numbers: number[];
  others: unknown[];
  /** The fields that have changed since the time before, and their text by clearance, made as it is needed. */
  changed: Slot[];
  ownerChanged: boolean;
  patches: (string | undefined)[];
}

/** What one viewer's client holds. */
interface Client {
  /** The rows that it was sent, and at which clearance. */
  known: Map<Row, number>;
  players: unknown;
  tunables: unknown;
}

function otherOf(row: Row, at: number): unknown {
  const value = row.others[at];
  return typeof value === "object" ? value.exactText : value;
}

function numberText(value: number | undefined): string {
  return value && Number.isFinite(value) ? String(value) : stringifyExact(value);
}

function fieldsText(row: Row, slots: readonly Slot[], clearance: number): string {
  let text = "";
  for (const slot of slots) {
    const { type, visible = "all" } = slot.field;
    if (CLEARANCE[visible] > clearance) continue;
    text += `,${JSON.stringify(slot.name)}:`;
    if (type === "number" || type === "int") text += numberText(row.numbers[slot.at]);
    else text += type === "json" ? otherOf(row, slot.at) : stringifyExact(row.read(slot));
  }
  return text;
}

/** Brings `shown` up to date with the row, and says whether this field differed. */
function refresh(shown: Shown, row: Row, { numeric, at, axes }: Slot): boolean {
  if (!numeric) {
    const before = shown.others[at];
    shown.others[at] = otherOf(row, at);
    return before !== shown.others[at];
  }
  let changed = false;
  for (let index = at; index < at + (axes?.length ?? 1); index++) {
    const value = row.numbers[index] ?? 0;
    changed ||= !Object.is(value, shown.numbers[index]);
    shown.numbers[index] = value;
  }
  return changed;
}

/** Writes each viewer's `Frame` straight to text. A change is found and written once, however many see it. */
export class Frames {
  readonly #state: State;
  readonly #shown = new WeakMap<Row, Shown>();
  #clients = new Map<string | null, Client>();

  constructor(state: State) {
    this.#state = state;
  }

  /**
   * `canSee` is the game's own rule. A whole frame follows a jump in time, and what was logged on the way is no longer
   * news, so it carries only the events from `newsTick` on.
   */
  next(
    viewers: Viewer[],
    events: Entry[],
    newsTick: number,
    canSee: (player: string, member: Member) => boolean,
  ): string[] {
    const { globals, members } = this.#state;
    const everything = [globals, ...members.values()].map((member) => ({
      member,
      shown: this.#compare(member.row),
    }));
    const before = this.#clients;
    this.#clients = new Map();
    return viewers.map(({ player, whole }) => {
      const held = whole ? undefined : before.get(player);
      const client = held ?? { known: new Map(), players: null, tunables: null };
      // A second viewer with the same eyes gets a whole frame, since this one has used the changes up.
      before.delete(player);
      this.#clients.set(player, client);

      const gone: number[] = [];
      for (const row of client.known.keys()) if (!row.alive && client.known.delete(row)) gone.push(row.id);
      const set: string[] = [];
      for (const { member, shown } of everything) {
        const { row } = member;
        if (player === null || member === globals || canSee(player, member)) {
          const clearance = CLEARANCE[player === null ? "none" : row.owner === player ? "owner" : "all"];
          const patch =
            client.known.get(row) === clearance
              ? this.#patch(row, shown, clearance)
              : this.#introduce(row, client, clearance);
          if (patch) set.push(`{"id":${row.id}${patch}}`);
        } else if (client.known.delete(row)) gone.push(row.id);
      }
      const news = held ? events : events.filter(({ tick }) => tick >= newsTick);
      return this.#frameText(client, !held, gone, set, news);
    });
  }

  #compare(row: Row): Shown {
    let shown = this.#shown.get(row);
    if (!shown) {
      shown = {
        owner: null,
        numbers: [...row.numbers],
        others: [],
        changed: [],
        ownerChanged: false,
        patches: [],
      };
      this.#shown.set(row, shown);
    }
    shown.changed.length = shown.patches.length = 0;
    for (const slot of row.layout.slots) if (refresh(shown, row, slot)) shown.changed.push(slot);
    shown.ownerChanged = shown.owner !== row.owner;
    shown.owner = row.owner;
    return shown;
  }

  #patch(row: Row, shown: Shown, clearance: number): string {
    const owner = shown.ownerChanged ? `,"owner":${stringifyExact(row.owner)}` : "";
    shown.patches[clearance] ??= owner + fieldsText(row, shown.changed, clearance);
    return shown.patches[clearance];
  }

  #introduce(row: Row, client: Client, clearance: number): string {
    const { def, slots } = row.layout;
    client.known.set(row, clearance);
    return `,"def":${stringifyExact(def)},"owner":${stringifyExact(row.owner)}${fieldsText(row, slots, clearance)}`;
  }

  #frameText(client: Client, whole: boolean, gone: number[], set: string[], events: Entry[]): string {
    const { tick, players, tunables } = this.#state;
    let text = `{"type":"state","tick":${tick}`;
    if (whole) text += `,"whole":true`;
    if (gone.length > 0) text += `,"gone":[${gone.join()}]`;
    if (set.length > 0) text += `,"set":[${set.join()}]`;
    if (events.length > 0) text += `,"events":${stringifyExact(events)}`;
    if (client.players !== players) text += `,"players":${stringifyExact(players)}`;
    if (client.tunables !== tunables) text += `,"tunables":${stringifyExact(tunables)}`;
    client.players = players;
    client.tunables = tunables;
    return `${text}}`;
  }
}
