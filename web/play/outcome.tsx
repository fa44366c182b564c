import type { VNode } from "preact";
import { messageOf, TickreelError } from "../../room/errors.ts";
import { hasFlag, parameter, playPath } from "../address.ts";
import { request, sessionPath } from "../platform.ts";
import { formatResult, sentence } from "../ui/format.ts";
import { ErrorNotice, Notice } from "../ui/notice.tsx";
import { useAnswer } from "../use-answer.ts";
import { describeFailure, useFailure } from "./failure.tsx";
import type { Move, Rejoin } from "./join.ts";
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

/** What else a player can try after a refusal, by its button's label. The last is the best. */
function waysOut(error: unknown, move: Move, watch: boolean): Record<string, Move> {
  const code = error instanceof TickreelError ? error.code : undefined;
  const { room } = move;
  if (code === "unauthorized") return { "Play as a guest": { ...move, without: "player" } };
  if (code === "invalid-request" && parameter("options"))
    return { "Play without these options": { ...move, without: "options" } };
  if (code === "unavailable" || code === "too-many" || (!room && !watch)) return { "Try again": move };
  return {
    ...(code === "conflict" && !watch && { "Watch instead": { room, watch: true } }),
    "Find another room": { room: null, watch: false },
  };
}

/** Why the page got no room, and what else to try. */
export function JoinFailure({ error, move, rejoin }: { error: unknown; move: Move; rejoin: Rejoin }): VNode {
  const { watch = hasFlag("watch") } = move;
  const actions = Object.entries(waysOut(error, move, watch)).map(([label, next], index, all) => (
    <Action key={label} primary={index === all.length - 1} label={label} onClick={() => rejoin(next)} />
  ));
  return (
    <Notice title={watch ? "Could not watch" : "Could not join"} actions={actions}>
      {sentence(messageOf(error))}
    </Notice>
  );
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
  // A rematch keeps the others in their seats, where joining afresh would send them away.
  const playAgain = (): void =>
    live.connection.value === "open" && reason !== "stopped" ? live.room.rematch() : rejoin();
  const actions = (
    <>
      {!hasFlag("embed") && <ReplayLink live={live} tick={fault?.tick} />}
      {!live.room.watching && <Action primary label="Play again" onClick={playAgain} />}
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
        : formatResult(
            status.ended?.result,
            Object.fromEntries(status.players.map(({ id, name }) => [id, name])),
          )}
    </Notice>
  );
}

/** A newcomer joins at the next tick, so a paused room has no picture for them. */
function WaitingForTick({ live }: { live: LiveRoom }): VNode | null {
  useMirror(live.room.scene, ({ whole }) => whole);
  if (!live.status.value.paused || live.room.scene.hasBegun) return null;
  return <Notice title="The game is on hold">It will show here as soon as the owner resumes it.</Notice>;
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
  if (connection === "refused")
    return <JoinFailure error={error} move={{ room: live.room.name }} rejoin={rejoin} />;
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
