import type { Entry } from "../abi/entry.ts";
import { SPECTATOR, type Viewer } from "../abi/frame.ts";
import { stringifyExact } from "../exact-json.ts";
import type { Member } from "./kind.ts";
import type { Slot } from "./layout.ts";
import type { Row } from "./row.ts";
import type { State } from "./state.ts";
import { clearanceOf, isShown, shownValues } from "./visibility.ts";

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
  /** By id, the causes of those that its next frame introduces. */
  causes?: Record<number, string>;
  /** Of its last frame. */
  tick: number;
  /** The state's objects that it was last sent. */
  players?: unknown;
  tunables?: unknown;
  saved?: unknown;
  /** By player, the text of the saved values that it holds. */
  savedTexts: Map<string, string>;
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
    const { type } = slot.field;
    if (!isShown(slot.field, clearance)) continue;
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

/** The entries that a viewer is sent. Who else gets a private one is private too. */
function eventsFor(viewer: string | null, events: Entry[]): Entry[] {
  if (viewer === null) return events;
  return events.flatMap(({ to, ...entry }) =>
    !to || (viewer !== SPECTATOR && to.includes(viewer)) ? [entry] : [],
  );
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
   * `canSee` is the game's own rule. A whole frame follows a jump in time, and what was logged on the way is
   * stale, so it carries only the events from `newsTick` on.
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
    return viewers.map((viewer) => {
      const { player, whole } = viewer;
      const held = whole ? undefined : before.get(player);
      const client: Client = held ?? { known: new Map(), tick: this.#state.tick, savedTexts: new Map() };
      // A second viewer with the same id gets a whole frame, since this one has used the changes up.
      before.delete(player);
      this.#clients.set(player, client);

      const gone: number[] = [];
      for (const row of client.known.keys()) if (!row.alive && client.known.delete(row)) gone.push(row.id);
      const set: string[] = [];
      for (const { member, shown } of everything) {
        const { row } = member;
        if (player === null || member === globals || canSee(player, member)) {
          const clearance = clearanceOf(player, row.owner);
          const patch =
            client.known.get(row) === clearance
              ? this.#patch(row, shown, clearance)
              : this.#introduce(row, player, client, clearance);
          if (patch) set.push(`{"id":${row.id}${patch}}`);
        } else if (client.known.delete(row)) gone.push(row.id);
      }
      const news = held ? events : events.filter(({ tick }) => tick >= newsTick);
      return this.#frameText({ ...viewer, whole: !held }, client, gone, set, eventsFor(player, news));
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

  #introduce(row: Row, viewer: string | null, client: Client, clearance: number): string {
    const { def, slots } = row.layout;
    const cause = this.#state.causes?.shownTo(viewer, row, this.#state.tick);
    if (cause) client.causes = Object.assign(client.causes ?? {}, { [row.id]: cause });
    client.known.set(row, clearance);
    return `,"def":${stringifyExact(def)},"owner":${stringifyExact(row.owner)}${fieldsText(row, slots, clearance)}`;
  }

  #frameText(
    { player, whole, ack }: Viewer,
    client: Client,
    gone: number[],
    set: string[],
    events: Entry[],
  ): string {
    const { tick, players, tunables, options, description } = this.#state;
    let text = `{"type":"state","tick":${tick}`;
    if (ack !== undefined) text += `,"ack":${ack}`;
    if (whole) text += `,"whole":true`;
    if (gone.length > 0) text += `,"gone":[${gone.join()}]`;
    if (set.length > 0) text += `,"set":[${set.join()}]`;
    if (client.causes) text += `,"causes":${JSON.stringify(client.causes)}`;
    client.causes = undefined;
    text += this.#teleportsText(client);
    if (events.length > 0) text += `,"events":${stringifyExact(events)}`;
    if (client.players !== players) text += `,"players":${stringifyExact(players)}`;
    if (client.tunables !== tunables) text += `,"tunables":${stringifyExact(tunables)}`;
    if (whole && description.options) {
      text += `,"options":${stringifyExact(shownValues(description.options, options, clearanceOf(player, null)))}`;
    }
    text += this.#savedText(player, client);
    client.tick = tick;
    client.players = players;
    client.tunables = tunables;
    return `${text}}`;
  }

  #teleportsText({ tick, known }: Client): string {
    const { history, members } = this.#state;
    const teleports = history?.teleportsBetween(tick, this.#state.tick).filter(({ id, field }) => {
      const row = members.get(id)?.row;
      const slot = row?.layout.slotsByName.get(field);
      return row && slot && isShown(slot.field, known.get(row) ?? -1);
    });
    return teleports?.length ? `,"teleports":${stringifyExact(teleports)}` : "";
  }

  /** Texts are compared, so that a frame does not betray when a hidden value changed. */
  #savedText(viewer: string | null, client: Client): string {
    const { saved, description } = this.#state;
    if (!description.saved || client.saved === saved.entries) return "";
    client.saved = saved.entries;
    const before = client.savedTexts;
    client.savedTexts = new Map();
    const changed: string[] = [];
    for (const { player, values } of saved.entries) {
      if (!this.#state.hasPlayer(player)) continue;
      const text = stringifyExact(shownValues(description.saved, values, clearanceOf(viewer, player)));
      client.savedTexts.set(player, text);
      if (text !== before.get(player)) changed.push(`${JSON.stringify(player)}:${text}`);
    }
    return changed.length > 0 ? `,"saved":{${changed.join()}}` : "";
  }
}
