import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { isRoomCode } from "../../room/room-codes.ts";
import { hasFlag, parameter } from "../address.ts";
import { TopBar } from "../ui/top-bar.tsx";
import { join, type Move, type Rejoin, rememberRoom } from "./join.ts";
import { LiveRoom } from "./live-room.ts";
import { LiveStage } from "./live-stage.tsx";
import { JoinFailure } from "./outcome.tsx";
import { RoomScreen } from "./room-screen.tsx";
import { RoomsButton } from "./rooms-dialog.tsx";

interface Joined {
  live?: LiveRoom;
  /** Why there is no room, and the move that was tried. */
  failed?: { error: unknown; move: Move };
}

/** `/play/:game`: finds a room, and takes a seat in it. With `?embed`, it shows only the game. */
export function PlayPage({ game }: { game: string }): VNode {
  const [{ live, failed }, setJoined] = useState<Joined>({});
  const embedded = hasFlag("embed");

  const rejoin: Rejoin = async (move = {}) => {
    const leaving = live?.room.leave();
    setJoined({});
    // The seat must be free before it is asked for again.
    await leaving;
    try {
      setJoined({ live: new LiveRoom(game, await join(game, move)) });
    } catch (error) {
      setJoined({ failed: { error, move: { room: parameter("room"), ...move } } });
    }
  };

  /** Leaves this room only once the other has let the player in, so that a mistyped code costs no seat. */
  const switchRoom = async (move: Move): Promise<void> => {
    const next = new LiveRoom(game, await join(game, move));
    // A private match that lasts for days waits for its player, who may have several.
    const isKept = live?.description.value?.sleep && isRoomCode(live.room.name);
    if (isKept && live.room.name !== next.room.name) rememberRoom(game, live.room);
    else void live?.room.leave();
    setJoined({ live: next });
  };

  useEffect(() => void rejoin(), []);
  useEffect(() => () => live?.exit(), [live]);

  const rooms = <RoomsButton game={game} live={live} switchRoom={switchRoom} />;
  if (live && !embedded) return <RoomScreen key={live} live={live} rejoin={rejoin} rooms={rooms} />;
  return (
    <div class="screen">
      {!embedded && <TopBar title={game}>{failed && rooms}</TopBar>}
      {live ? (
        <LiveStage live={live} rejoin={rejoin} />
      ) : (
        <main class="stage" aria-busy={!failed}>
          {failed && <JoinFailure {...failed} rejoin={rejoin} />}
        </main>
      )}
    </div>
  );
}
