import type { ComponentChildren, VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { FromView, ViewFiles } from "../../client/mount/messages.ts";
import { openViewFrame, type ViewFrame } from "../../client/mount/view-frame.ts";
import type { Scene } from "../../client/scene.ts";
import { dragging } from "../ui/drop-target.tsx";
import { Banner } from "../ui/notice.tsx";
import { freeKey } from "./keys.ts";

interface StageProps {
  /** The stage stays empty until they are here. */
  files: ViewFiles | undefined;
  scene: Scene;
  me: string;
  playing: boolean;
  onMessage(message: FromView): void;
  /** Shown over the top of the view. */
  banners?: ComponentChildren;
  children?: ComponentChildren;
}

/** Sends a player's keys to the view wherever the focus is. */
function forwardKeys(frame: ViewFrame, signal: AbortSignal, hear: (message: FromView) => void): void {
  const forward = (event: KeyboardEvent): void => {
    const key = freeKey(event);
    if (!key) return;
    frame.press(key);
    if (key.type === "keydown") hear({ type: "touch" });
  };
  addEventListener("keydown", forward, { signal });
  addEventListener("keyup", forward, { signal });
}

/** A button that was clicked must not keep the focus, or the next Space would press it again. */
function releaseClicked(signal: AbortSignal, refocus: () => void): void {
  const release = ({ detail: clicks }: MouseEvent): void => {
    const focused = document.activeElement;
    if (clicks === 0 || focused?.closest("input, select, dialog") || getSelection()?.toString()) return;
    if (focused instanceof HTMLElement) focused.blur();
    refocus();
  };
  addEventListener("click", release, { signal });
}

/** Where a game is drawn, in live play and in replays. */
export function Stage({ files, scene, me, playing, onMessage, banners, children }: StageProps): VNode {
  const holder = useRef<HTMLDivElement>(null);
  const listener = useRef(onMessage);
  listener.current = onMessage;
  const [drawn, setDrawn] = useState(false);
  const [error, setError] = useState<string>();

  useEffect(() => {
    if (!files || !holder.current) return;
    const closed = new AbortController();
    const hear = (message: FromView): void => {
      if (message.type === "error") setError(message.message);
      if (message.type === "drag") dragging.value = true;
      if (message.type === "drawn") {
        setDrawn(true);
        if (playing && document.activeElement === document.body) frame.focus();
      }
      listener.current(message);
    };
    const frame = openViewFrame(holder.current, { ...files, me, playing }, scene, hear);
    if (playing) forwardKeys(frame, closed.signal, hear);
    releaseClicked(closed.signal, () => playing && frame.focus());
    return () => {
      closed.abort();
      frame.close();
      setDrawn(false);
      setError(undefined);
    };
  }, [files, scene, me, playing]);

  return (
    <main class="stage" aria-busy={!drawn && !error}>
      <div class="stage-view" ref={holder} />
      <div class="stage-banners">
        {error && (
          <Banner tone="bad" onDismiss={() => setError(undefined)}>
            The game’s view failed: {error}
          </Banner>
        )}
        {banners}
      </div>
      {children}
    </main>
  );
}
