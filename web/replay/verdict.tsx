import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { messageOf } from "../../room/errors.ts";
import { counted } from "../../room/units.ts";
import { sentence } from "../ui/format.ts";
import { Icon } from "../ui/icon.tsx";
import { Banner } from "../ui/notice.tsx";
import { focusTimeline } from "./keys.ts";
import type { Check } from "./passes.ts";
import type { Replay } from "./recording.ts";
import type { ReplayState } from "./replay-state.ts";

interface Wording {
  tone: "good" | "warn" | "bad";
  label: string;
  detail: string;
}

function wordingOf(
  { compared, divergences: [divergence], gaps, complete }: Check,
  { live, damagedPlaces }: Replay,
): Wording {
  const matched = `This browser replayed the session, and ${counted(compared, "checksum")} matched.`;
  const damage =
    damagedPlaces > 0
      ? `The file is cut short or damaged: ${counted(damagedPlaces, "place")} cannot be read. `
      : "";
  if (divergence) {
    const detail = `${damage}From tick ${divergence.tick} to the next keyframe, this is not what was played. Run tickreel verify to find the cause.`;
    return { tone: "bad", label: `Diverges at tick ${divergence.tick}`, detail };
  }
  if (gaps.length > 0) {
    return {
      tone: "warn",
      label: counted(gaps.length, "gap"),
      detail: `${damage}The hatched ticks are missing. ${matched}`,
    };
  }
  if (damage) {
    const loss = complete
      ? "Every tick is there, but tracks may be lost."
      : "The end of the session is missing.";
    return { tone: "warn", label: "Incomplete", detail: `${damage}${loss} ${matched}` };
  }
  if (live)
    return {
      tone: "good",
      label: "Checksums match so far",
      detail: `${matched} It is still being played: reload for more.`,
    };
  if (!complete)
    return { tone: "warn", label: "Incomplete", detail: `The end of the session is missing. ${matched}` };
  return { tone: "good", label: "Checksums match", detail: matched };
}

/**
 * Whether the replay is what was played: a badge, and a note with the reasons, which the badge opens and closes.
 * The note starts open unless all is well.
 */
export function useVerdict({ replay, check, checkError }: ReplayState): { badge: VNode; note?: VNode } {
  const [chosen, choose] = useState<boolean>();
  const failed: Wording = {
    tone: "bad",
    label: "Not checked",
    detail: sentence(messageOf(checkError.value)),
  };
  if (!check.value && !checkError.value) return { badge: <span class="badge">Checking…</span> };
  const { tone, label, detail } = check.value && !checkError.value ? wordingOf(check.value, replay) : failed;
  const open = chosen ?? tone !== "good";
  return {
    badge: (
      <button
        type="button"
        class={`badge verdict ${tone}`}
        aria-expanded={open}
        onClick={() => choose(!open)}
      >
        <Icon name={tone === "good" ? "check" : "warning"} />
        <span>{label}</span>
      </button>
    ),
    note: open ? (
      <Banner
        tone={tone}
        onDismiss={() => {
          choose(false);
          focusTimeline();
        }}
      >
        {detail}
      </Banner>
    ) : undefined,
  };
}
