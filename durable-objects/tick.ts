import { audienceOf, tellStatus } from "./audience.ts";
import type { RoomState } from "./room-state.ts";
import { continueSession } from "./succession.ts";
import { suffer } from "./trouble.ts";

/** Plays the next ticks, the first with every cue that waits, and shows them. Never rejects. */
export async function playTicks(room: RoomState, ticks: number): Promise<void> {
  if (room.session.ended || room.backingOff) return;
  try {
    const { spent } = room.session;
    if (spent) {
      await continueSession(room, room.session.info.hash, spent);
      tellStatus(room);
    }
    const { session, seats, cues } = room;
    const due = cues.at(session.tick + 1);
    const { viewers, show } = audienceOf(room);
    const played = await session.play(ticks, seats.driven, { cues: due, viewers });
    cues.drop(due.length);
    session.add(played);
    room.trouble = undefined;
    show(played.frames ?? []);
    for (const { player, reason } of played.refusals) {
      const seat = seats.get(player);
      if (!seat?.autoplay?.on) seat?.connection?.send({ type: "error", code: "refused", message: reason });
    }
    if (seats.humans.length === 0 && cues.length === 0)
      session.end({ reason: "empty" }, await session.checksum());
    await session.closeIfDue();
  } catch (error) {
    suffer(room, error);
  }
}
