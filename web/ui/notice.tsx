import type { ComponentChildren, VNode } from "preact";
import { messageOf } from "../../room/errors.ts";
import { askForToken, readLink } from "../access.ts";
import { needsToken } from "../platform.ts";
import { sentence } from "./format.ts";
import { IconButton } from "./icon.tsx";

export type Tone = "plain" | "good" | "warn" | "bad";

interface BannerProps {
  tone?: Tone;
  onDismiss?(): void;
  children: ComponentChildren;
}

/** A remark that leaves the page in use. */
export function Banner({ tone = "plain", onDismiss, children }: BannerProps): VNode {
  return (
    <div class={`banner ${tone}`} role={tone === "bad" ? "alert" : "status"}>
      <span>{children}</span>
      {onDismiss && <IconButton icon="close" label="Dismiss" onClick={onDismiss} />}
    </div>
  );
}

interface NoticeProps {
  title: string;
  /** A screen reader says it at once. */
  urgent?: boolean;
  actions?: ComponentChildren;
  children?: ComponentChildren;
}

/** Stands in for what cannot be shown, and offers a way on. */
export function Notice({ title, urgent, actions, children }: NoticeProps): VNode {
  return (
    <div class="notice" role={urgent ? "alert" : "status"}>
      <h2>{title}</h2>
      {children && <p>{children}</p>}
      {actions && <div class="actions">{actions}</div>}
    </div>
  );
}

/** An error's message, with what it has in backticks set as code. */
function explain(error: unknown): ComponentChildren {
  return sentence(messageOf(error))
    .split(/`([^`]+)`/)
    .map((part, index) => (index % 2 === 1 ? <code key={part}>{part}</code> : part));
}

/** Why something could not be loaded. */
export function ErrorNotice({ title, error, actions }: NoticeProps & { error: unknown }): VNode {
  const unlock = (
    <button type="button" class="primary" onClick={askForToken}>
      Enter the token
    </button>
  );
  return needsToken(error) ? (
    <Notice title="This needs the owner’s token" actions={unlock}>
      {readLink.value
        ? explain(error)
        : "Anyone may play here, but only the owner may read what was recorded."}
    </Notice>
  ) : (
    <Notice title={title} actions={actions}>
      {explain(error)}
    </Notice>
  );
}
