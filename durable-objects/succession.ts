import { schemaChanges } from "../room/engine/schema.ts";
import { messageOf, TickreelError } from "../room/errors.ts";
import type { BuildInfo } from "../room/sandbox/build.ts";
import { LiveLog } from "./live-log.ts";
import { openWorld } from "./opening.ts";
import type { RoomState } from "./room-state.ts";
import { Session } from "./session.ts";

/*
 * One session gives way to the next. All that can fail comes first, so that a failure leaves the old one running.
 */

/** Goes on with the same world in a new session, which may run another build. */
export async function continueSession(room: RoomState, build: string, reason: string): Promise<void> {
  const old = room.session;
  const snapshot = await (await old.simulation()).snapshot();
  const opening = await openWorld(room.home.host, build, snapshot);
  old.handOver(reason, snapshot.checksum);
  room.session = Session.begin(room.home, opening, old.id);
}

/** Starts again from `setup`, with everyone who has a seat. */
export async function restartSession(room: RoomState, build: string, reason: string): Promise<void> {
  const opening = await openWorld(room.home.host, build);
  room.session.handOver(reason, await room.session.checksum());
  room.home.log = new LiveLog();
  room.session = Session.begin(room.home, opening);
  Object.assign(room, { paused: false, trouble: undefined, resumed: { tick: 0, times: 0 } });
  room.cues.drop();
  for (const seat of room.seats.all) {
    const { id: player, name, bot, autoplay } = seat;
    room.cues.add({ type: "join", player, name, ...(bot && { bot }) });
    if (!autoplay?.on && !autoplay?.armed) continue;
    seat.autoplay = { on: autoplay.armed, armed: false, by: "room" };
    room.note("autoplay", { player, ...seat.autoplay });
  }
}

/** Why the world cannot go on under this build, if it cannot. Otherwise it now does. */
async function tryToContinue(room: RoomState, info: BuildInfo, mayRetry = true): Promise<string | null> {
  const { session } = room;
  if (session.ended) return `its session had ended${session.ended.reason === "fault" ? " in a fault" : ""}`;
  const breaking = schemaChanges(session.description, info.description).filter(({ breaking }) => breaking);
  if (breaking.length > 0) return breaking.map(({ message }) => message).join(", ");
  try {
    await continueSession(room, info.hash, "reload");
    return null;
  } catch (error) {
    const code = error instanceof TickreelError ? error.code : undefined;
    if (code === "game-fault") return messageOf(error);
    if (code !== "simulation-lost" || !mayRetry) throw error;
    session.release();
    return tryToContinue(room, info, false);
  }
}

/** Moves the room to this build. Gives why it had to restart, if it did. */
export async function reload(room: RoomState, info: BuildInfo): Promise<string | null> {
  const from = room.session.info.hash;
  const restarted = await tryToContinue(room, info);
  if (restarted) await restartSession(room, info.hash, "reload");
  room.note("reload", { from, to: info.hash, restarted }, restarted ? "warning" : "info");
  return restarted;
}
