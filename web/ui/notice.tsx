import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { messageOf } from "../../room/errors.ts";
import { askForToken, readLink } from "../access.ts";
import { needsToken } from "../platform.ts";
import { sentence } from "./format.ts";
import { IconButton } from "./icon.tsx";

export type Tone = "plain" | "good" | "warn" | "bad";

interface BannerProps {
  tone?: Tone;
  /** Buttons beside the text. */
  actions?: ComponentChildren;
  onDismiss?(): void;
  children: ComponentChildren;
}

/** A message that does not block the page. */
export function Banner({ tone = "plain", actions, onDismiss, children }: BannerProps): VNode {
  return (
    <div class={`banner ${tone}`} role={tone === "bad" ? "alert" : "status"}>
      <span>{children}</span>
      {actions}
      {onDismiss && <IconButton icon="close" label="Dismiss" onClick={onDismiss} />}
    </div>
  );
}

/** Says that work is under way. It appears after a moment, so that quick work shows nothing. */
export function Progress({ label }: { label: string }): VNode {
  return (
    <div class="progress" role="status">
      {label}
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

/** A message in place of content that cannot be shown, with buttons for what to do next. */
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

/** An error in the reader's own text. The lines after its first quote that text, with a caret under the place. */
export function ErrorText({ error }: { error: unknown }): VNode {
  const [reason = "", ...quote] = messageOf(error).split("\n");
  const holder = useRef<HTMLPreElement>(null);
  useLayoutEffect(() => {
    // A quote may be wider than the panel, and its caret is what matters.
    const caretAt = (quote.at(-1)?.indexOf("^") ?? 0) / Math.max(...quote.map(({ length }) => length));
    const pre = holder.current;
    pre?.scrollTo(caretAt * pre.scrollWidth - pre.clientWidth / 2, 0);
  }, [error]);
  return (
    <div class="error-text" role="alert">
      {explain(reason)}
      {quote.length > 0 && <pre ref={holder}>{quote.join("\n")}</pre>}
    </div>
  );
}

/** Whatever makes an answer doubtful. */
export function Warnings({ warnings }: { warnings: string[] }): VNode {
  return (
    <>
      {warnings.map((warning) => (
        <p key={warning} class="warning-text" role="status">
          {explain(warning)}
        </p>
      ))}
    </>
  );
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
