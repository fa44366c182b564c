import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { type MountedView, mountView } from "../../client/index.ts";
import { isRoomCode } from "../../room/room-codes.ts";
import { freeKey } from "../stage/keys.ts";
import { type OpenView, ViewStage } from "../stage/view-stage.tsx";
import { Banner } from "../ui/notice.tsx";
import { forgetLastRoom, lastRoom, type Rejoin } from "./join.ts";
import type { LiveRoom } from "./live-room.ts";
import { Outcome } from "./outcome.tsx";

/** Sends a player's keys to the view wherever the focus is. */
function forwardKeys(view: MountedView, signal: AbortSignal): void {
  const forward = (event: KeyboardEvent): void => {
    const key = freeKey(event);
    if (key) view.press(key);
  };
  addEventListener("keydown", forward, { signal });
  addEventListener("keyup", forward, { signal });
}

/** Offers the match that this browser left in another room, where its seat may still wait. */
function LastRoomBanner({ live, rejoin }: { live: LiveRoom; rejoin: Rejoin }): VNode | null {
  const [room, setRoom] = useState(lastRoom(live.game));
  const forget = (): void => {
    forgetLastRoom(live.game);
    setRoom(undefined);
  };
  if (!room) return null;
  const goBack = (): void => {
    forget();
    rejoin({ room, watch: false });
  };
  return (
    <Banner onDismiss={forget}>
      You left a match in another room.{" "}
      <button type="button" class="text" onClick={goBack}>
        Go back to it
      </button>
    </Banner>
  );
}

function Banners({ live, rejoin }: { live: LiveRoom; rejoin: Rejoin }): VNode | null {
  const { paused, ended, autoplay, players } = live.status.value;
  if (ended) return null;
  if (live.connection.value === "reconnecting")
    return <Banner tone="warn">No connection. Reconnecting…</Banner>;
  if (live.connection.value !== "open") return null;
  return (
    <>
      {isRoomCode(live.room.name) && players.length === 1 && !live.room.watching && (
        <Banner>
          Friends join with the code <strong class="room-code">{live.room.name}</strong>
        </Banner>
      )}
      <LastRoomBanner live={live} rejoin={rejoin} />
      {paused && <Banner>Paused</Banner>}
      {autoplay[live.room.me]?.on && <Banner>Autoplay is on. Any key or touch takes over.</Banner>}
    </>
  );
}

/** The game as it is played, with whatever must be said over it. */
export function LiveStage({ live, rejoin }: { live: LiveRoom; rejoin: Rejoin }): VNode {
  const open: OpenView = (holder, hooks, signal) => {
    const view = mountView(live.room, holder, {
      ...hooks,
      onDrawn({ drawsEnding }) {
        live.drawsEnding.value = drawsEnding;
        hooks.onDrawn();
      },
      onError(message) {
        // A view that throws may never get to draw its ending.
        live.drawsEnding.value = false;
        hooks.onError(message);
      },
    });
    forwardKeys(view, signal);
    return { close: view.unmount, focus: view.focus };
  };
  return (
    <ViewStage open={open} inputs={[live]} banners={<Banners live={live} rejoin={rejoin} />}>
      <Outcome live={live} rejoin={rejoin} />
    </ViewStage>
  );
}
