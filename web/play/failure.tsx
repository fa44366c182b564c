import type { VNode } from "preact";
import { z } from "zod";
import { type Failure, failureSchema } from "../../room/abi/entry.ts";
import { playPath } from "../address.ts";
import { ask } from "../platform.ts";
import { Banner } from "../ui/notice.tsx";
import { useAnswer } from "../use-answer.ts";
import type { LiveRoom } from "./live-room.ts";

const POLL_MS = 1000;

const answerSchema = z.object({ session: z.string(), failure: failureSchema.nullable() });

/** What failed, and where in the author's code. */
export function describeFailure({ kind, system, tick, message, file, line }: Failure): string {
  const place = file ? ` (${file}${line === null ? "" : `:${line}`})` : "";
  return `${system} ${kind === "fault" ? "failed" : "broke"} at tick ${tick}${place}: ${message}`;
}

/** The session's latest failure, for those who may read the room's status. The socket tells only that there was one. */
export function useFailure(live: LiveRoom, everyMs?: number): Failure | null {
  const { session } = live.status.value;
  const asked = useAnswer(() => ask(answerSchema, live.path), [live, session], everyMs).value;
  return asked?.session === session ? asked.failure : null;
}

/** The owner's banner for a failure that play goes on after. */
export function LatestFailure({ live }: { live: LiveRoom }): VNode | null {
  const { session, ended } = live.status.value;
  const failure = useFailure(live, POLL_MS);
  // The stage already shows a fault that ended the game.
  if (!failure || ended?.reason === "fault") return null;
  return (
    <Banner tone="bad">
      {describeFailure(failure)}{" "}
      <a href={playPath(live.game, { replay: session, tick: failure.tick })} target="_blank" rel="noreferrer">
        Watch it
      </a>
    </Banner>
  );
}
