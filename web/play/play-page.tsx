import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { z } from "zod";
import { TickreelError } from "../../room/errors.ts";
import { ROOM_PATTERN } from "../../room/names.ts";
import { MAX_NAME_LENGTH } from "../../room/protocol/socket.ts";
import { parameter, rewriteAddress } from "../address.ts";
import { ask, gamePath } from "../platform.ts";
import { ErrorNotice } from "../ui/notice.tsx";
import { TopBar } from "../ui/top-bar.tsx";
import { useAnswer } from "../use-answer.ts";
import { guestName } from "./guest-name.ts";
import { LiveRoom } from "./live-room.ts";
import { type Rejoin, RoomScreen } from "./room-screen.tsx";

const NAME_KEY = "tickreel:name";

async function findRoom(game: string): Promise<string> {
  const named = parameter("room");
  if (named && !ROOM_PATTERN.test(named)) {
    throw new TickreelError(
      "invalid-request",
      `a room's name is letters, digits, dots, hyphens and underscores, not "${named}"`,
    );
  }
  const room =
    named || (await ask(z.object({ room: z.string() }), gamePath(game, "/join"), { method: "POST" })).room;
  rewriteAddress({ room });
  return room;
}

/** `/play/:game`: finds a room, and takes a seat in it. */
export function PlayPage({ game }: { game: string }): VNode {
  const [attempts, setAttempts] = useState(0);
  const [live, setLive] = useState<LiveRoom>();
  // A new object each time, since a player may join the same room again.
  const found = useAnswer(async () => ({ room: await findRoom(game) }), [game, attempts]);

  useEffect(() => {
    const name = (parameter("name") || localStorage.getItem(NAME_KEY) || guestName()).slice(
      0,
      MAX_NAME_LENGTH,
    );
    if (found.value) setLive(new LiveRoom(game, found.value.room, name));
  }, [found.value]);

  useEffect(() => () => live?.leave(), [live]);

  const rejoin: Rejoin = ({ elsewhere, name } = {}) => {
    if (elsewhere) rewriteAddress({ room: undefined });
    if (name !== undefined) {
      localStorage.setItem(NAME_KEY, name);
      rewriteAddress({ name: undefined });
    }
    setLive(undefined);
    setAttempts(attempts + 1);
  };

  if (live) return <RoomScreen key={attempts} live={live} rejoin={rejoin} />;
  const retry = (
    <button type="button" class="primary" onClick={() => rejoin({ elsewhere: true })}>
      Try again
    </button>
  );
  return (
    <div class="screen">
      <TopBar title={game} />
      <main class="stage" aria-busy={!found.error}>
        {found.error !== undefined && (
          <ErrorNotice title="Could not join" error={found.error} actions={retry} />
        )}
      </main>
    </div>
  );
}
