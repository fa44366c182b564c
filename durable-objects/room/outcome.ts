import { SPECTATOR } from "../../room/abi/frame.ts";
import type { Played } from "../../room/abi/simulation.ts";
import { TickreelError } from "../../room/errors.ts";
import type { RoomParts } from "./parts.ts";

function queueSaves({ seats, writer, store }: RoomParts, { saves: operations, cues }: Played): void {
  const { id: session, description } = writer;
  if (operations.length > 0)
    store.saves.add({ session, fields: description.saved ?? {}, names: seats.names, operations });
  if (cues.some(({ type }) => type === "leave")) store.saves.hurry();
}

/** Acts on a tick's outcome: queues saved data, tells players of refused inputs, and drops a bot or spectators after a fault. */
export function handleOutcome(parts: RoomParts, played: Played): void {
  const { seats, connections, writer, activity } = parts;
  queueSaves(parts, played);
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
