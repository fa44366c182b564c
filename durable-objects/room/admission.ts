import type { Description } from "../../room/abi/description.ts";
import { SPECTATOR } from "../../room/abi/frame.ts";
import type { FieldValues } from "../../room/abi/seed.ts";
import { optionText, readOptions } from "../../room/engine/origin.ts";
import { TickreelError } from "../../room/errors.ts";
import { CLOSE_CODES } from "../../room/protocol/socket.ts";
import type { Socket } from "../host.ts";
import type { Arrival } from "../net/upgrade.ts";
import type { SavedReader } from "../persistence/save-queue.ts";
import type { RoomParts } from "./parts.ts";
import type { Seat } from "./seats.ts";

/* Who gets into a room that has a session, and in which seat. */

/** The seat's player is connected, and asked not to be displaced. */
class SeatInUse extends TickreelError {}

/** The code to close a socket with, after this error kept it out. */
export function closeCodeOf(error: unknown, { resume, watch }: Arrival): number {
  if (error instanceof SeatInUse) return CLOSE_CODES.replaced;
  return resume && !watch ? CLOSE_CODES.seatGone : CLOSE_CODES.refused;
}

function welcome(
  { connections, writer }: RoomParts,
  socket: Socket,
  { encoding }: Arrival,
  seat: Seat | null,
  resumed: boolean,
  now: number,
): void {
  const { id: session, tick, build } = writer;
  const [player, resume] = [seat?.id ?? "", seat?.resume ?? ""];
  // Only where it pays: the local runtime is slow to close a hibernating socket that has never spoken.
  socket.accept(writer.description.sleep !== undefined);
  const connection = connections.add(socket, { player: seat?.id ?? SPECTATOR, encoding }, now);
  connection.send({
    type: "welcome",
    session,
    player,
    tick,
    resume,
    resumed,
    seq: seat?.seq,
    build: build.hash,
  });
}

/** Throws if the socket asked for other options than the room has. Hidden ones are not compared, so none can be guessed. */
export function requireOptions(
  { address, options: sent }: Arrival,
  description: Description,
  options: FieldValues = {},
): void {
  if (sent === undefined) return;
  const wanted = readOptions(description, sent) ?? {};
  const differing = Object.keys(sent ?? {}).find(
    (name) =>
      (description.options?.[name]?.visible ?? "all") === "all" &&
      Object.hasOwn(options, name) &&
      optionText(wanted[name]) !== optionText(options[name]),
  );
  if (differing === undefined) return;
  const message = `room ${address.room} has ${optionText(options[differing])} for the option ${differing}, and a room's options are fixed`;
  throw new TickreelError("conflict", message);
}

/** Lets a socket watch. */
export function admitSpectator(parts: RoomParts, socket: Socket, arrival: Arrival, now: number): void {
  const { connections, writer } = parts;
  const { spectators = 0 } = writer.description;
  if (spectators === 0) {
    const message = `${writer.address.game} takes no spectators; its maker can add spectators: 20 to its defineGame`;
    throw new TickreelError("forbidden", message);
  }
  if (connections.barsSpectators(writer.id)) {
    throw new TickreelError(
      "conflict",
      "this session cannot be watched, since the game failed for spectators",
    );
  }
  if (connections.spectators >= spectators) {
    throw new TickreelError("conflict", `room ${writer.address.room} is full, with ${spectators} spectators`);
  }
  welcome(parts, socket, arrival, null, false, now);
}

/** Gives a socket the seat that its resume token or its player already has, in a locked or full room too. */
export function readmit(parts: RoomParts, socket: Socket, seat: Seat, arrival: Arrival, now: number): void {
  const { resume, displace } = arrival;
  if (!resume && displace === false && parts.connections.ofPlayer(seat.id)) {
    throw new SeatInUse("conflict", "this player is connected to the room from another tab or device");
  }
  parts.seats.reconnect(seat.id);
  parts.activity.see(now);
  welcome(parts, socket, arrival, seat, true, now);
}

/** Gives a socket a new seat. */
export function admitNewcomer(
  parts: RoomParts,
  socket: Socket,
  arrival: Arrival,
  saved: SavedReader | undefined,
  now: number,
): void {
  const { name, player } = arrival;
  const seat = parts.seats.addHuman({ name, id: player, saved: player ? saved?.(player) : undefined });
  parts.activity.press(parts.writer.tick, now);
  welcome(parts, socket, arrival, seat, false, now);
}
