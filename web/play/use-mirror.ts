import { useLayoutEffect, useReducer } from "preact/hooks";
import type { Scene } from "../../client/scene.ts";
import type { Frame } from "../../room/abi/frame.ts";
import type { Mirror } from "../../room/picture/mirror.ts";

/** A scene's world. The component is drawn again after each frame that `matters`. */
export function useMirror(scene: Scene, matters: (frame: Frame) => unknown = () => true): Mirror {
  const [, redraw] = useReducer<number, void>((count) => count + 1, 0);
  useLayoutEffect(() => scene.watch((frame) => matters(frame) && redraw()), [scene]);
  return scene.mirror;
}
