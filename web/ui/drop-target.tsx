import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import { Store, useStore } from "../store.ts";

/** Whether a file is being dragged over the page. A view's frame sees the drag first, and tells the stage. */
export const dragging = new Store({ over: false });

/** Lets a file be dropped anywhere on the page. */
export function DropTarget({ onDrop }: { onDrop(file: File): void }): VNode | null {
  const { over } = useStore(dragging);
  useEffect(() => {
    const hover = (event: DragEvent): void => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      if (!dragging.state.over) dragging.update({ over: true });
    };
    addEventListener("dragenter", hover);
    addEventListener("dragover", hover);
    addEventListener("drop", (event) => {
      const file = event.dataTransfer?.files[0];
      dragging.update({ over: false });
      if (!file) return;
      event.preventDefault();
      onDrop(file);
    });
  }, []);
  const hide = (): void => dragging.update({ over: false });
  return over ? (
    <div class="drop-target" role="status" onDragLeave={hide} onPointerMove={hide}>
      Drop a .tickreel file to watch it
    </div>
  ) : null;
}
