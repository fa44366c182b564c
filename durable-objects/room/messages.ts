import { readInput } from "../../room/engine/input.ts";
import { TickreelError } from "../../room/errors.ts";
import type { Connection } from "../net/connection.ts";
import { type RoomParts, switchAutoplay } from "./parts.ts";

const TAKEOVER = { on: false, armed: false, by: "player" } as const;

/** Handles one message from a player's socket. Throws what its sender is to be told. */
export function handleMessage(
  parts: RoomParts,
  from: Connection,
  data: string | ArrayBuffer,
  now: number,
): void {
  const { life, seats, cues, writer } = parts;
  const { player } = from;
  const message = from.read(data, now);
  if (!life.live && (message?.type === "input" || message?.type === "report")) {
    throw new TickreelError("conflict", `session ${writer.id} has ended`);
  }
  switch (message?.type) {
    case "input": {
      const input = readInput(writer.description, message.input);
      cues.add({ type: "input", player, input }, typeof data === "string" ? data.length : data.byteLength);
      switchAutoplay(parts, player, TAKEOVER);
      break;
    }
    case "takeover":
      switchAutoplay(parts, player, TAKEOVER);
      break;
    case "report": {
      const { text, tick } = message;
      seats.countReport(player, now);
      writer.note(
        "report",
        { player, text, at: tick !== undefined && writer.covers(tick) ? tick : undefined },
        "warning",
      );
      writer.flush();
      break;
    }
    case "perf":
      // Samples may cross the news of a new session.
      if (life.live && message.session === writer.id) writer.addSamples(player, message.samples);
      break;
    case "ping":
      from.send({ type: "pong", id: message.id, tick: writer.tick });
      break;
  }
}
