import { useLayoutEffect, useReducer } from "preact/hooks";
import type { Mirror } from "../../client/mirror.ts";
import type { Scene } from "../../client/scene.ts";
import type { Frame } from "../../room/abi/frame.ts";

/** A scene's world. The component is drawn again after each frame that `matters`. */
export function useMirror(scene: Scene, matters: (frame: Frame) => unknown = () => true): Mirror {
  const [, redraw] = useReducer<number, void>((count) => count + 1, 0);
  useLayoutEffect(() => scene.watch((frame) => matters(frame) && redraw()), [scene]);
  return scene.mirror;
}
