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

/** The settings of a comparison and a probe, which need other builds and the source. */
const OWNERS_SETTINGS = ["with", "probe", "print"];

/** The address of what is on show, less what a link's holder would be refused. */
function sharedAddress(state: ToolProps["state"]): URL {
  const address = new URL(linkTo(state));
  const query = address.searchParams;
  for (const name of OWNERS_SETTINGS) query.delete(name);
  const tool = query.get("tool");
  if (tool === "compare" || (tool === "source" && !query.has("why"))) query.delete("tool");
  return address;
}

/** Makes a link to what is on show, for someone without the token. */
export function ShareDialog({ state, onClose }: ToolProps & { onClose(): void }): VNode {
  const { stream, live } = state.replay;
  const share = (form: FormData): void => {
    const address = sharedAddress(state);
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
        {OWNERS_SETTINGS.some((name) => state.setting(name).value) &&
          " It leaves out comparisons and probes, which do need the token."}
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
