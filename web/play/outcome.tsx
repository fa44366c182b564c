import type { VNode } from "preact";
import { messageOf, TickreelError } from "../../room/errors.ts";
import type { RoomStatus } from "../../room/protocol/socket.ts";
import { hasFlag, parameter, playPath } from "../address.ts";
import { request, sessionPath } from "../platform.ts";
import { formatValue, sentence } from "../ui/format.ts";
import { ErrorNotice, Notice } from "../ui/notice.tsx";
import { useAnswer } from "../use-answer.ts";
import { describeFailure, useFailure } from "./failure.tsx";
import type { Rejoin } from "./join.ts";
import type { LiveRoom } from "./live-room.ts";
import { useMirror } from "./use-mirror.ts";

const WATCHABLE_POLL_MS = 3000;

interface OutcomeProps {
  live: LiveRoom;
  rejoin: Rejoin;
}

function Action({ label, primary, onClick }: { label: string; primary?: boolean; onClick(): void }): VNode {
  return (
    <button type="button" class={primary ? "primary" : undefined} onClick={() => onClick()}>
      {label}
    </button>
  );
}

/** Why the page got no room, and what else to try. */
export function JoinFailure({ error, rejoin }: { error: unknown; rejoin: Rejoin }): VNode {
  const code = error instanceof TickreelError ? error.code : undefined;
  const isRoomAtFault = parameter("room") !== undefined && code !== "unavailable";
  const actions = isRoomAtFault ? (
    <Action primary label="Find another room" onClick={() => rejoin({ room: null, watch: false })} />
  ) : (
    <Action primary label="Try again" onClick={rejoin} />
  );
  return (
    <Notice title="Could not join" actions={actions}>
      {sentence(messageOf(error))}
    </Notice>
  );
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

function ReplayLink({ live, tick }: { live: LiveRoom; tick?: number }): VNode | null {
  const { session } = live.status.value;
  // Only those who may read the session are offered its replay.
  const readable = useAnswer(() => request(sessionPath(session)), [session], WATCHABLE_POLL_MS).value;
  if (!readable) return null;
  return (
    <a class="button" href={playPath(live.game, { replay: session, tick })} onClick={() => live.exit()}>
      Watch the replay
    </a>
  );
}

function Ending({ live, rejoin }: OutcomeProps): VNode {
  const status = live.status.value;
  const reason = status.ended?.reason;
  const failure = useFailure(live);
  const fault = reason === "fault" ? failure : null;
  const actions = (
    <>
      {!hasFlag("embed") && <ReplayLink live={live} tick={fault?.tick} />}
      <Action primary label="Play again" onClick={rejoin} />
    </>
  );
  if (reason === "fault") {
    return (
      <Notice urgent title="The game has failed" actions={actions}>
        {fault ? describeFailure(fault) : "Its maker can see how in the recording."}
      </Notice>
    );
  }
  return (
    <Notice title="The game has ended" actions={actions}>
      {reason === "stopped"
        ? "The server was stopped, or the owner stopped this room."
        : describeResult(status)}
    </Notice>
  );
}

/** A newcomer joins at the next tick, so a paused room has no picture for them. */
function WaitingForTick({ live }: { live: LiveRoom }): VNode | null {
  useMirror(live.room.scene, ({ whole }) => whole);
  if (!live.status.value.paused || live.room.scene.hasBegun) return null;
  return <Notice title="The game is on hold">You will join it as soon as the owner resumes it.</Notice>;
}

const CLOSINGS = {
  replaced: { title: "Your seat moved to another tab", action: "Join again" },
  ended: { title: "The game has ended", action: "Play again" },
  flooded: { title: "The room closed the connection", action: "Join again" },
};

/** Why there is no play, if there is none, and how to go on. */
export function Outcome({ live, rejoin }: OutcomeProps): VNode | null {
  const { ended } = live.status.value;
  const connection = live.connection.value;
  const { error } = live.room;
  const isDrawnByView = ended?.reason === "end" && connection === "open" && live.drawsEnding.value;
  if (isDrawnByView || connection === "closed") return null;
  if (ended) return <Ending live={live} rejoin={rejoin} />;
  if (connection === "refused") return <JoinFailure error={error} rejoin={rejoin} />;
  if (connection === "open" || connection === "reconnecting") {
    const failed = live.buildError.value;
    return failed ? (
      <ErrorNotice title="Could not load the game" error={failed} />
    ) : (
      <WaitingForTick live={live} />
    );
  }
  const { title, action } = CLOSINGS[connection];
  return (
    <Notice title={title} actions={<Action primary label={action} onClick={rejoin} />}>
      {error && sentence(error.message)}
    </Notice>
  );
}
