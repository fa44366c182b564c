import type { VNode } from "preact";
import type { Failure } from "../../room/abi/entry.ts";
import type { RoomStatus } from "../../room/protocol/socket.ts";
import { playPath } from "../address.ts";
import { request, sessionPath } from "../platform.ts";
import { formatValue, sentence } from "../ui/format.ts";
import { ErrorNotice, Notice } from "../ui/notice.tsx";
import { useAnswer } from "../use-answer.ts";
import type { LiveRoom } from "./live-room.ts";
import type { Rejoin } from "./room-screen.tsx";

const WATCHABLE_POLL_MS = 3000;

/** What failed, and where in the author's code. */
export function describeFailure({ kind, system, tick, message, file, line }: Failure): string {
  const place = file ? ` (${file}${line === null ? "" : `:${line}`})` : "";
  return `${system} ${kind === "fault" ? "failed" : "broke"} at tick ${tick}${place}: ${message}`;
}

/** What the game passed to `world.end()`, with players by name. */
function describeResult({ ended, players }: RoomStatus): string | undefined {
  const named = (value: unknown): string =>
    players.find(({ id }) => id === value)?.name ?? formatValue(value);
  const result = ended?.result ?? {};
  if (typeof result !== "object" || Array.isArray(result)) return named(result);
  return Object.entries(result)
    .map(([key, value]) => `${key}: ${named(value)}`)
    .join(" · ");
}

function Ending({ live, status, rejoin }: { live: LiveRoom; status: RoomStatus; rejoin: Rejoin }): VNode {
  const { session, failure, ended } = status;
  // Only those who may read the session are offered its replay.
  const readable = useAnswer(() => request(sessionPath(session)), [session], WATCHABLE_POLL_MS).value;
  const fault = ended?.reason === "fault" ? failure : null;
  const actions = (
    <>
      {readable && (
        <a
          class="button"
          href={playPath(live.game, { replay: session, tick: fault?.tick })}
          onClick={() => live.leave()}
        >
          Watch the replay
        </a>
      )}
      <button type="button" class="primary" onClick={() => rejoin()}>
        Play again
      </button>
    </>
  );
  return ended?.reason === "fault" ? (
    <Notice urgent title="The game has failed" actions={actions}>
      {fault && describeFailure(fault)}
    </Notice>
  ) : (
    <Notice title="The game has ended" actions={actions}>
      {describeResult(status)}
    </Notice>
  );
}

const CLOSINGS = {
  refused: { title: "Could not join", action: "Find another room" },
  replaced: { title: "Your seat moved to another tab", action: "Join as a new player" },
  ended: { title: "The game has ended", action: "Play again" },
  flooded: { title: "The room closed the connection", action: "Join again" },
};

/** Why play has stopped, if it has, and how to go on. */
export function Outcome({ live, rejoin }: { live: LiveRoom; rejoin: Rejoin }): VNode | null {
  const { link, status, refusal } = live.seat.state.value;
  const { error } = live.state.value;
  if (status?.ended) return <Ending live={live} status={status} rejoin={rejoin} />;
  if (link === "joining" || link === "open" || link === "reconnecting") {
    return error ? <ErrorNotice title="Could not load the game" error={error} /> : null;
  }
  const { title, action } = CLOSINGS[link];
  const button = (
    <button type="button" class="primary" onClick={() => rejoin({ elsewhere: link === "refused" })}>
      {action}
    </button>
  );
  return (
    <Notice title={title} actions={button}>
      {refusal && sentence(refusal)}
    </Notice>
  );
}
