import type { ComponentChildren, VNode } from "preact";
import { useRef } from "preact/hooks";
import type { FromView, ToView, ViewFiles } from "../../client/mount/messages.ts";
import { openViewFrame } from "../../client/mount/view-frame.ts";
import type { Scene } from "../../client/scene.ts";
import { type OpenView, ViewStage } from "./view-stage.tsx";

interface SceneStageProps {
  /** The stage stays empty until they are here. */
  files: ViewFiles | undefined;
  /** A scene, or something else that supplies the view until its result is called. */
  scene: Scene | ((post: (message: ToView) => void) => () => void);
  me: string;
  onMessage(message: FromView): void;
  banners?: ComponentChildren;
  children?: ComponentChildren;
}

/** A view of a scene that nobody plays, such as a replay's. */
export function SceneStage({ files, scene, me, onMessage, banners, children }: SceneStageProps): VNode {
  const listener = useRef(onMessage);
  listener.current = onMessage;
  const open: OpenView = (holder, hooks) => {
    if (!files) return undefined;
    const source = (post: (message: ToView) => void): (() => void) =>
      typeof scene === "function"
        ? scene(post)
        : scene.feed((frame, glideMs) => post({ type: "glide", frame, glideMs }));
    const { close } = openViewFrame(holder, { ...files, me, playing: false }, source, (message) => {
      if (message.type === "drawn") hooks.onDrawn();
      if (message.type === "error") hooks.onError(message.message);
      if (message.type === "drag") hooks.onDrag();
      listener.current(message);
    });
    return { close };
  };
  return (
    <ViewStage open={open} inputs={[files, scene, me]} banners={banners}>
      {children}
    </ViewStage>
  );
}
