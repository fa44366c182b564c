import type { Seen } from "../../room/abi/history.ts";
import { readClientInput } from "../../room/engine/input.ts";
import { MAX_EARLY_SECONDS } from "../limits.ts";
import type { Received } from "../net/connection.ts";
import { type RoomParts, requireLive } from "./parts.ts";

/** Nobody has seen a tick that was not yet played when their input arrived. The engine clamps the claim further. */
function notAhead(seen: Seen, tick: number): Seen {
  return Math.max(seen.from, seen.to) <= tick ? seen : { from: tick, to: tick, blend: 0 };
}

/** Checks a player's input, and queues it for its tick. One that is refused here is acknowledged all the same. */
export function queueInput(
  parts: RoomParts,
  player: string,
  message: Extract<Received, { type: "input" }>,
): void {
  const { seats, cues, writer } = parts;
  const { description, tick: playedTick } = writer;
  const { seq, tick = 0, seen, bytes } = message;
  const seqBefore = seats.countInput(player, seq);
  requireLive(parts);
  const input = readClientInput(description, message.input);
  const dueTick = Math.min(tick, playedTick + Math.floor(MAX_EARLY_SECONDS * description.tickRate));
  cues.add(
    {
      type: "input",
      player,
      input,
      ...(seq !== undefined && { seq }),
      ...(seen && description.rewind && { seen: notAhead(seen, playedTick) }),
    },
    { bytes, dueTick, seqBefore },
  );
}
