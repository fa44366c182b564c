import { SPECTATOR } from "../../room/abi/frame.ts";
import { TickreelError } from "../../room/errors.ts";
import type { Connection, Received } from "../net/connection.ts";
import { queueInput } from "./inputs.ts";
import { type RoomParts, requireLive, switchAutoplay } from "./parts.ts";

const TAKEOVER = { on: false, armed: false, by: "player" } as const;

/** Handles one message from a player's socket. Throws what its sender is to be told. */
export function handleMessage(parts: RoomParts, from: Connection, message: Received): void {
  const { life, seats, writer, activity, tickLoop } = parts;
  const { player } = from;
  if (player === SPECTATOR && message.type !== "ping") {
    if (message.type === "perf" || message.type === "seen" || message.type === "view-error") return;
    throw new TickreelError(
      "forbidden",
      `a spectator has no seat, so the room takes no ${message.type} from it`,
    );
  }
  const ifCovered = (tick?: number): number | undefined =>
    tick !== undefined && writer.covers(tick) ? tick : undefined;
  switch (message.type) {
    case "input":
      queueInput(parts, player, message);
      activity.press(writer.tick, from.heardAt);
      switchAutoplay(parts, player, TAKEOVER);
      break;
    case "takeover":
      activity.press(writer.tick, from.heardAt);
      switchAutoplay(parts, player, TAKEOVER);
      break;
    case "rematch":
      if (life.status.ended?.reason === "stopped")
        throw new TickreelError("conflict", "the owner has stopped this room; join another");
      break;
    case "report":
      requireLive(parts, message.session);
      seats.countReport(player, from.heardAt);
      writer.note("report", { player, text: message.text, at: ifCovered(message.tick) }, "warning");
      writer.flush();
      break;
    // These may cross the news of a new session.
    case "perf":
      if (life.live && message.session === writer.id) writer.addSamples(player, message.samples);
      break;
    case "seen":
      if (message.session === writer.id) writer.addSeen(player, message);
      break;
    case "view-error":
      if (message.session !== writer.id) break;
      writer.addViewError(
        { player, message: message.message, stack: message.stack, at: ifCovered(message.tick) },
        message.prediction,
      );
      break;
    case "ping": {
      const early = message.tick === undefined ? undefined : tickLoop.earliness(message.tick);
      from.send({ type: "pong", id: message.id, tick: writer.tick, early });
      break;
    }
  }
}
