import { SPECTATOR } from "../../room/abi/frame.ts";
import type { Played } from "../../room/abi/simulation.ts";
import { TickreelError } from "../../room/errors.ts";
import type { RoomParts } from "./parts.ts";

/** Acts on what a tick left for the room: tells players of refused inputs, and drops whatever the game failed for. */
export function handleOutcome({ seats, connections, writer, activity }: RoomParts, played: Played): void {
  activity.play(played);
  for (const { player, reason: message } of played.refusals) {
    if (!seats.botDriven.includes(player))
      connections.ofPlayer(player)?.send({ type: "error", code: "refused", message });
  }
  for (const cue of played.cues) {
    if (cue.type !== "fault" || cue.player === undefined) continue;
    if (cue.player === SPECTATOR)
      connections.barSpectators(writer.id, new TickreelError("game-fault", cue.failure.message));
    const change = seats.stopBot(cue.player);
    if (change) writer.note("autoplay", change);
  }
}
