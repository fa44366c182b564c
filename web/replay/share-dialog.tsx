import type { VNode } from "preact";
import { isOnThisComputer } from "../../room/protocol/http.ts";
import { DEFAULT_LINK_LIFETIME, linkReveals, linkSchema } from "../../room/protocol/link.ts";
import { ask, sessionPath } from "../platform.ts";
import { Dialog } from "../ui/dialog.tsx";
import { formatMoment } from "../ui/format.ts";
import { attempt, copyLink } from "../ui/toast.tsx";
import { linkTo } from "./replay-address.ts";
import type { ToolProps } from "./tools.tsx";

const LIFETIMES = { "1h": "An hour", "1d": "A day", "7d": "A week", "30d": "30 days", "365d": "A year" };

/** Makes a link to what is on show, for someone without the token. */
export function ShareDialog({ state, onClose }: ToolProps & { onClose(): void }): VNode {
  const { stream, live } = state.replay;
  const share = (form: FormData): void => {
    const address = new URL(linkTo(state));
    const query = { expires: String(form.get("expires")) };
    onClose();
    void attempt(async () => {
      const link = await ask(linkSchema, sessionPath(stream.header.session, "/link"), {
        method: "POST",
        query,
      });
      address.hash = new URL(link.replayUrl).hash;
      await copyLink(address.href, `Copied a link that works until ${formatMoment(link.expiresAt)}`);
    });
  };
  return (
    <Dialog
      title={`Share tick ${state.player.shown.value.tick}`}
      action="Copy the link"
      onSubmit={share}
      onCancel={onClose}
    >
      <p>
        The link works without your token
        {isOnThisComputer(location.href) &&
          ", but only on this computer. For someone else, share from a deployment"}
        .
      </p>
      <p class="muted">{linkReveals(live)}</p>
      <label class="lifetime">
        It works for{" "}
        <select name="expires">
          {Object.entries(LIFETIMES).map(([value, label]) => (
            <option key={value} value={value} selected={value === DEFAULT_LINK_LIFETIME}>
              {label}
            </option>
          ))}
        </select>
      </label>
    </Dialog>
  );
}
