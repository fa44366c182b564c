import type { VNode } from "preact";
import { z } from "zod";
import { failureSchema } from "../../room/abi/entry.ts";
import type { RoomStatus } from "../../room/protocol/socket.ts";
import { playPath } from "../address.ts";
import { ask } from "../platform.ts";
import { Banner } from "../ui/notice.tsx";
import { useAnswer } from "../use-answer.ts";
import type { LiveRoom } from "./live-room.ts";
import { describeFailure } from "./outcome.tsx";

const POLL_MS = 1000;

const answerSchema = z.object({ session: z.string(), failure: failureSchema.nullable() });

/** The socket carries only failures that players must know of, so the rest are asked for. */
export function LatestFailure({ live, status }: { live: LiveRoom; status: RoomStatus }): VNode | null {
  const asked = useAnswer(() => ask(answerSchema, live.path), [live, status.session], POLL_MS).value;
  const failure = (asked?.session === status.session ? asked.failure : null) ?? status.failure;
  // The stage already shows a fault that ended the game.
  if (!failure || status.ended?.reason === "fault") return null;
  return (
    <Banner tone="bad">
      {describeFailure(failure)}{" "}
      <a
        href={playPath(live.game, { replay: status.session, tick: failure.tick })}
        target="_blank"
        rel="noreferrer"
      >
        Watch it
      </a>
    </Banner>
  );
}
