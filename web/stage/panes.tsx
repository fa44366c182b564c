import type { ComponentChildren, VNode } from "preact";
import { IconButton } from "../ui/icon.tsx";

interface PaneProps {
  /** Whose picture this is. A pane that is alone needs none. */
  title?: string;
  /** Shown after the title, such as a tick and a badge. */
  caption?: ComponentChildren;
  /** The stage still has an earlier picture, which the caption is not about. */
  isFaded?: boolean;
  onClose?(): void;
  /** A stage. */
  children: ComponentChildren;
}

export function Pane({ title, caption, isFaded, onClose, children }: PaneProps): VNode {
  return (
    <section class={isFaded ? "stage-pane faded" : "stage-pane"} aria-label={title}>
      {title !== undefined && (
        <header>
          <h2>
            <bdi>{title}</bdi>
          </h2>
          {caption}
          {onClose && <IconButton icon="close" label="Close this picture" onClick={onClose} />}
        </header>
      )}
      {children}
    </section>
  );
}

/** One pane or two: side by side, or one over the other where there is more height than width. */
export function Panes({ children }: { children: ComponentChildren }): VNode {
  return (
    <div class="stage-panes">
      <div>{children}</div>
    </div>
  );
}
