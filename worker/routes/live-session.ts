import { messageOf } from "../../room/errors.ts";
import type { Env } from "../env.ts";
import { roomAt } from "../rooms/live-rooms.ts";
import {
  findByArrival,
  hasSegments,
  type Session,
  type SessionRow,
  sessionDeleted,
} from "../store/sessions.ts";

type Sending = Pick<SessionRow, "id" | "game" | "room" | "creator" | "ended">;

function isStillSending({ creator, ended }: Sending): boolean {
  return creator === "room" && !ended;
}

/** Has the session's room send what it holds, if it is still recording. What is stored can be read without the room. */
export async function flushRoom(env: Env, session: Sending): Promise<void> {
  if (!isStillSending(session)) return;
  try {
    await roomAt(env, session).flush(session.id);
  } catch (error) {
    console.warn(`the room of session ${session.id} did not send its latest play: ${messageOf(error)}`);
  }
}

/** The session with all that was played up to now. A room otherwise sends only about every half minute. */
export async function withLatestPlay(env: Env, session: Session): Promise<Session> {
  if (!isStillSending(session)) return session;
  await flushRoom(env, session);
  const latest = await findByArrival(env, session.arrival);
  if (!hasSegments(latest)) throw sessionDeleted(session.id);
  return latest;
}
