import type { Entry } from "../abi/entry.ts";
import { type EncodedFrame, type Encoding, SPECTATOR, type Viewer } from "../abi/frame.ts";
import { stringifyExact } from "../exact-json.ts";
import { BinaryWriter } from "./encoding/binary-writer.ts";
import type { FrameWriter } from "./encoding/frame-writer.ts";
import { JsonWriter } from "./encoding/json-writer.ts";
import { RowChanges } from "./encoding/row-changes.ts";
import type { Member } from "./kind.ts";
import type { Row } from "./row.ts";
import type { State } from "./state.ts";
import { clearanceOf, isShown, shownValues } from "./visibility.ts";

const WRITERS: Record<Encoding, new (dt: number) => FrameWriter> = { json: JsonWriter, binary: BinaryWriter };

/** What one viewer's client holds. */
interface Client {
  writer: FrameWriter;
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

/** The entries that a viewer is sent. Who else gets a private one is private too. */
function eventsFor(viewer: string | null, events: Entry[]): Entry[] {
  if (viewer === null) return events;
  return events.flatMap(({ to, ...entry }) =>
    !to || (viewer !== SPECTATOR && to.includes(viewer)) ? [entry] : [],
  );
}

/** Decides what is in each viewer's `Frame`. A change is found and written once, however many see it. */
export class Frames {
  readonly #state: State;
  readonly #changes = new WeakMap<Row, RowChanges>();
  /** By encoding and player, since spectators share an id. */
  #clients = new Map<string, Client>();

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
  ): EncodedFrame[] {
    const { globals, members, tick } = this.#state;
    const everything = [globals, ...members.values()].map((member) => ({
      member,
      changes: this.#changesOf(member.row),
    }));
    const before = this.#clients;
    this.#clients = new Map();
    return viewers.map(({ player, whole, ack, encoding = "json" }) => {
      const key = player === null ? encoding : `${encoding} ${player}`;
      const held = whole ? undefined : before.get(key);
      const client: Client = held ?? {
        writer: new WRITERS[encoding](1 / this.#state.description.tickRate),
        known: new Map(),
        tick,
        savedTexts: new Map(),
      };
      // A second viewer with the same key gets a whole frame, since this one has used the changes up.
      before.delete(key);
      this.#clients.set(key, client);

      const { writer, known } = client;
      for (const row of known.keys()) if (!row.alive && known.delete(row)) writer.remove(row.id);
      for (const { member, changes } of everything) {
        const { row } = member;
        const clearance = clearanceOf(player, row.owner);
        if (player !== null && member !== globals && !canSee(player, member)) {
          if (known.delete(row)) writer.remove(row.id);
        } else if (known.get(row) !== clearance) {
          known.set(row, clearance);
          writer.introduce(row, clearance);
          const cause = this.#state.causes?.shownTo(player, row, tick);
          if (cause) client.causes = Object.assign(client.causes ?? {}, { [row.id]: cause });
        } else if (changes.showsAt(clearance)) writer.update(changes, clearance);
      }
      const news = held ? events : events.filter((entry) => entry.tick >= newsTick);
      const rest = this.#restText(player, !held, client);
      return writer.finish({ tick, ack, whole: !held, events: eventsFor(player, news), rest });
    });
  }

  #changesOf(row: Row): RowChanges {
    const changes = this.#changes.get(row) ?? new RowChanges(row);
    this.#changes.set(row, changes);
    changes.refresh();
    return changes;
  }

  /** All of a frame but its tick, its ack, its events and its entities. */
  #restText(player: string | null, whole: boolean, client: Client): string {
    const { tick, players, tunables, options, description } = this.#state;
    let text = client.causes ? `,"causes":${stringifyExact(client.causes)}` : "";
    client.causes = undefined;
    text += this.#teleportsText(client);
    if (client.players !== players) text += `,"players":${stringifyExact(players)}`;
    if (client.tunables !== tunables) text += `,"tunables":${stringifyExact(tunables)}`;
    if (whole && description.options) {
      text += `,"options":${stringifyExact(shownValues(description.options, options, clearanceOf(player, null)))}`;
    }
    text += this.#savedText(player, client);
    client.tick = tick;
    client.players = players;
    client.tunables = tunables;
    return text;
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
