import type { ComponentChildren, VNode } from "preact";
import { useEffect } from "preact/hooks";

interface TopBarProps {
  /** The game that the page is about. */
  title?: string;
  /** Shown beside the title. */
  status?: ComponentChildren;
  /** Called when the link to all sessions is followed in this tab. */
  onLeave?(): void;
  children?: ComponentChildren;
}

export function TopBar({ title, status, onLeave, children }: TopBarProps): VNode {
  useEffect(() => {
    document.title = title ? `${title} · Tickreel` : "Tickreel";
  }, [title]);
  return (
    <header class="top-bar">
      <a
        class="brand"
        href="/"
        aria-label="Tickreel: all sessions"
        onClick={({ ctrlKey, metaKey, shiftKey }) => ctrlKey || metaKey || shiftKey || onLeave?.()}
      >
        <img src="/app/icon.svg" alt="" width="26" height="26" />
        <span class={title ? "wide-only" : undefined}>Tickreel</span>
      </a>
      {title && <h1>{title}</h1>}
      {status}
      <div class="top-bar-actions">{children}</div>
    </header>
  );
}
