import { signal } from "@preact/signals";
import type { VNode } from "preact";
import { useEffect } from "preact/hooks";

/** Whether a file is being dragged over the page. A view's frame sees the drag first, and tells the stage. */
export const dragging = signal(false);

/** Lets a file be dropped anywhere on the page. */
export function DropTarget({ onDrop }: { onDrop(file: File): void }): VNode | null {
  useEffect(() => {
    const hover = (event: DragEvent): void => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      dragging.value = true;
    };
    addEventListener("dragenter", hover);
    addEventListener("dragover", hover);
    addEventListener("drop", (event) => {
      const file = event.dataTransfer?.files[0];
      dragging.value = false;
      if (!file) return;
      event.preventDefault();
      onDrop(file);
    });
  }, []);
  const hide = (): void => {
    dragging.value = false;
  };
  return dragging.value ? (
    <div class="drop-target" role="status" onDragLeave={hide} onPointerMove={hide}>
      Drop a .tickreel file to watch it
    </div>
  ) : null;
}
