import type { ComponentChildren, VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { dragging } from "../ui/drop-target.tsx";
import { Banner } from "../ui/notice.tsx";

/** What a stage needs to be told about its view. */
interface ViewHooks {
  onDrawn(): void;
  onError(message: string): void;
  /** The view was taken down. */
  onReset(): void;
  onDrag(): void;
}

/** Puts a view into `holder`. One that has `focus` gets the keyboard back after a click elsewhere. */
export type OpenView = (
  holder: HTMLElement,
  hooks: ViewHooks,
  closed: AbortSignal,
) => { close(): void; focus?(): void } | undefined;

interface ViewStageProps {
  open: OpenView;
  /** The view is opened again when any of these changes. */
  inputs: unknown[];
  /** Shown at the top of the stage. */
  banners?: ComponentChildren;
  /** Shown over the middle of the view. */
  children?: ComponentChildren;
}

/** A button that was clicked must not keep the focus, or the next Space would press it again. */
function releaseClicked(signal: AbortSignal, refocus: () => void): void {
  const release = ({ detail: clicks }: MouseEvent): void => {
    const focused = document.activeElement;
    if (clicks === 0 || focused?.closest("input, select, dialog") || getSelection()?.toString()) return;
    if (focused instanceof HTMLElement) focused.blur();
    refocus();
  };
  // Before the button's own handler too: a dialog that it opens would hand the focus back to it on closing.
  const releaseEarly = ({ detail: clicks }: MouseEvent): void => {
    const focused = document.activeElement;
    if (clicks > 0 && focused instanceof HTMLButtonElement && !focused.closest("dialog")) focused.blur();
  };
  addEventListener("click", releaseEarly, { signal, capture: true });
  addEventListener("click", release, { signal });
}

/** Where a game is drawn, in live play and in replays: a spinner until its first picture, and what it throws. */
export function ViewStage({ open, inputs, banners, children }: ViewStageProps): VNode {
  const holder = useRef<HTMLDivElement>(null);
  const [drawn, setDrawn] = useState(false);
  const [error, setError] = useState<string>();

  useEffect(() => {
    if (!holder.current) return;
    const closed = new AbortController();
    const hooks: ViewHooks = {
      onDrawn: () => setDrawn(true),
      onError: setError,
      onReset() {
        setDrawn(false);
        setError(undefined);
      },
      onDrag() {
        dragging.value = true;
      },
    };
    const view = open(holder.current, hooks, closed.signal);
    releaseClicked(closed.signal, () => view?.focus?.());
    return () => {
      closed.abort();
      view?.close();
      hooks.onReset();
    };
  }, inputs);

  return (
    <main class="stage" aria-busy={!drawn && !error}>
      <div class="stage-banners">
        {error && (
          <Banner tone="bad" onDismiss={() => setError(undefined)}>
            The game’s view failed: {error}
          </Banner>
        )}
        {banners}
      </div>
      <div class="stage-view" ref={holder} />
      {children}
    </main>
  );
}
