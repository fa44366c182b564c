import { forPlayers } from "../room/protocol.ts";
import type { RoomState } from "./room-state.ts";
import { suffer } from "./tick.ts";

/** Keeps a room's clients up to date. */
export class Audience {
  #told = "";
  #framed = { session: "", tick: -1 };

  /** Sends what is new, and says whether the status was. Never rejects. */
  async update(room: RoomState): Promise<boolean> {
    // A client must hear of a new session before its first frame, and of an ending after the last.
    const isNew = room.session.id !== this.#framed.session;
    const early = isNew && this.#tell(room);
    await this.#sendFrames(room).catch((error) => suffer(room, error));
    return this.#tell(room) || early;
  }

  #tell(room: RoomState): boolean {
    const status = forPlayers(room.status);
    const { tick: _tick, time: _time, ...lasting } = status;
    const text = JSON.stringify(lasting);
    const changed = text !== this.#told;
    this.#told = text;
    for (const connection of room.seats.connections) {
      if (changed || connection.needsStatus) connection.send({ type: "status", ...status });
      connection.needsStatus = false;
    }
    return changed;
  }

  async #sendFrames(room: RoomState): Promise<void> {
    const { session, seats, cues } = room;
    const stale = session.id !== this.#framed.session || session.tick !== this.#framed.tick;
    this.#framed = { session: session.id, tick: session.tick };
    // The game's `visible` must not be asked about a player whom it has not met.
    const { joining } = cues;
    const viewers = seats.all.flatMap(({ id: player, connection }) => {
      if (!connection || joining.includes(player)) return [];
      if (connection.behind) connection.needsWhole = true;
      return connection.behind ? [] : { player, connection };
    });
    const wanted = viewers.some(({ connection }) => stale || connection.needsWhole);
    if (!wanted || (!session.loaded && (session.ended || room.backingOff))) return;
    const simulation = await session.simulation();
    const frames = await simulation.visibleTo(
      viewers.map(({ player, connection }) => ({ player, whole: connection.needsWhole })),
    );
    for (const [index, { connection }] of viewers.entries()) {
      connection.sendText(frames[index] ?? "");
      connection.needsWhole = false;
    }
  }
}
