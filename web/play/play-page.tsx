import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { hasFlag } from "../address.ts";
import { TopBar } from "../ui/top-bar.tsx";
import { applyMove, join, type Rejoin } from "./join.ts";
import { LiveRoom } from "./live-room.ts";
import { LiveStage } from "./live-stage.tsx";
import { JoinFailure } from "./outcome.tsx";
import { RoomScreen } from "./room-screen.tsx";

/** `/play/:game`: finds a room, and takes a seat in it. With `?embed`, it shows only the game. */
export function PlayPage({ game }: { game: string }): VNode {
  const [{ live, error }, setJoined] = useState<{ live?: LiveRoom; error?: unknown }>({});
  const embedded = hasFlag("embed");

  const enter = (): Promise<void> =>
    join(game).then(
      (room) => setJoined({ live: new LiveRoom(game, room) }),
      (error) => setJoined({ error }),
    );
  useEffect(() => void enter(), []);
  useEffect(() => () => live?.exit(), [live]);

  const rejoin: Rejoin = async (move = {}) => {
    const leaving = live?.room.leave();
    setJoined({});
    // The seat must be free before it is asked for again.
    await leaving;
    applyMove(move);
    await enter();
  };

  if (live && !embedded) return <RoomScreen live={live} rejoin={rejoin} />;
  return (
    <div class="screen">
      {!embedded && <TopBar title={game} />}
      {live ? (
        <LiveStage live={live} rejoin={rejoin} />
      ) : (
        <main class="stage" aria-busy={!error}>
          {error !== undefined && <JoinFailure error={error} rejoin={rejoin} />}
        </main>
      )}
    </div>
  );
}
