import { TickreelError } from "../../room/errors.ts";
import { OBSERVED_BUILD } from "../../room/recording/segment.ts";
import type { ParsedSegment, StoredState } from "../store/admit.ts";
import { addressOf, NO_TRACK } from "../store/piece.ts";
import type { Sender } from "../store/schema.ts";
import type { SessionRow } from "../store/sessions.ts";

/** The pieces of one request, all of one session. */
export interface ParsedRequest {
  id: string;
  game: string;
  room: string;
  sender: Sender;
  pieces: ParsedSegment[];
}

function conflict(found: string): TickreelError {
  return new TickreelError("conflict", `${found}; use a new session id`);
}

/** Whether a room recorded the session, here or on the platform that its file came from. */
function isOfRoom({ creator, build }: SessionRow): boolean {
  return creator === "room" || (creator === "import" && build !== OBSERVED_BUILD);
}

function checkHeaders(
  { id, pieces }: ParsedRequest,
  session: SessionRow | undefined,
): TickreelError | undefined {
  const headers = pieces.flatMap(({ segment }) => segment?.header ?? []);
  const expected = session?.header ?? headers[0];
  for (const { build, tickRate } of headers) {
    if (build !== expected?.build)
      return conflict(`session ${id} is of build ${expected?.build}, not ${build}`);
    if (tickRate !== expected.tickRate)
      return conflict(`session ${id} is of tick rate ${expected.tickRate}, not ${tickRate}`);
  }
  return undefined;
}

function checkAddresses({ id, pieces }: ParsedRequest, stored: StoredState): TickreelError | undefined {
  const sent = new Map(pieces.map(({ entry }) => [addressOf(entry), entry]));
  for (const { entry } of pieces) {
    const existing = stored.pieces.get(addressOf(entry));
    if ((existing ?? sent.get(addressOf(entry)))?.hash === entry.hash) continue;
    const name = `segment ${entry.seq}${entry.track === NO_TRACK ? "" : ` of track ${entry.track}`}`;
    return conflict(`${name} of ${id} is ${existing ? "already stored" : "sent twice"} with other content`);
  }
  return undefined;
}

/** Why the session can never take these pieces, if it cannot. */
export function checkConflicts(parsed: ParsedRequest, stored: StoredState): TickreelError | undefined {
  const { id, game, sender } = parsed;
  const { session } = stored;
  // An ingest token must not learn of other games.
  if (session && session.game !== game) return conflict(`session ${id} is of another game, not ${game}`);
  if (session && sender === "token" && isOfRoom(session)) {
    return new TickreelError(
      "forbidden",
      `session ${id} was recorded by a room, and an ingest token cannot add to it; use a new session id`,
    );
  }
  return checkHeaders(parsed, session) ?? checkAddresses(parsed, stored);
}
