import { readInput } from "../room/engine/input.ts";
import { TickreelError } from "../room/errors.ts";
import type { Connection, Received } from "./connection.ts";
import { MAX_REPORTS_PER_MINUTE } from "./limits.ts";
import type { RoomState } from "./room-state.ts";
import type { Seat } from "./seats.ts";
import { switchAutoplay } from "./steering.ts";

function requireLive({ session }: RoomState): void {
  if (session.ended) throw new TickreelError("conflict", `session ${session.id} has ended`);
}

function takeOver(room: RoomState, seat: Seat): void {
  switchAutoplay(room, seat, { on: false, armed: false, by: "player" });
}

function report(room: RoomState, seat: Seat, { text, tick }: Extract<Received, { type: "report" }>): void {
  requireLive(room);
  if (!seat.reports.spend(1, room.now)) {
    throw new TickreelError("too-many", `a player may report ${MAX_REPORTS_PER_MINUTE} moments a minute`);
  }
  const at = tick !== undefined && room.session.covers(tick) ? tick : undefined;
  room.note("report", { player: seat.id, text, at }, "warning");
  room.session.tape.close({});
}

/** Acts on one message from a seat's socket, of `bytes` in size. Throws what its sender is to be told. */
export function receive(
  room: RoomState,
  seat: Seat,
  from: Connection,
  message: Received,
  bytes: number,
): void {
  const { session } = room;
  switch (message.type) {
    case "input":
      requireLive(room);
      room.cues.add(
        { type: "input", player: seat.id, input: readInput(session.description, message.input) },
        bytes,
      );
      takeOver(room, seat);
      break;
    case "takeover":
      takeOver(room, seat);
      break;
    case "report":
      report(room, seat, message);
      break;
    case "perf":
      // Samples may cross the news of a new session.
      if (message.session !== session.id || session.ended) break;
      session.tape.samples.add(
        seat.id,
        message.samples.filter(({ tick }) => session.covers(tick)),
      );
      break;
    case "ping":
      from.send({ type: "pong", id: message.id, tick: session.tick });
      break;
  }
}
