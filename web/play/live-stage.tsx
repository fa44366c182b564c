import type { VNode } from "preact";
import { type MountedView, mountView } from "../../client/index.ts";
import { freeKey } from "../stage/keys.ts";
import { type OpenView, ViewStage } from "../stage/view-stage.tsx";
import { Banner } from "../ui/notice.tsx";
import type { Rejoin } from "./join.ts";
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

function Banners({ live }: { live: LiveRoom }): VNode | null {
  const { paused, ended, autoplay } = live.status.value;
  if (ended) return null;
  if (live.connection.value === "reconnecting")
    return <Banner tone="warn">No connection. Reconnecting…</Banner>;
  if (live.connection.value !== "open") return null;
  return (
    <>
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
    <ViewStage open={open} inputs={[live]} banners={<Banners live={live} />}>
      <Outcome live={live} rejoin={rejoin} />
    </ViewStage>
  );
}
