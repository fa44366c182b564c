import type { VNode } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { messageOf } from "../../room/errors.ts";
import { counted } from "../../room/units.ts";
import { sentence } from "../ui/format.ts";
import { Icon } from "../ui/icon.tsx";
import { toast } from "../ui/toast.tsx";
import { useAnswer } from "../use-answer.ts";
import { type Check, checkSession } from "./passes.ts";
import type { Replay } from "./recording.ts";
import type { ReplayPlayer } from "./replay-player.ts";

/** What a pass over the whole session finds, together with what the picture has met since. */
export function useCheck({ background }: Replay, player: ReplayPlayer): { check?: Check; error: unknown } {
  const { value: pass, error } = useAnswer(() => checkSession(background), [background]);
  const [met, setMet] = useState(0);
  useEffect(() => player.shown.subscribe(() => setMet(player.divergences.length)), [player]);
  const check = useMemo(() => {
    const all = [...player.divergences, ...(pass?.divergences ?? [])].sort((a, b) => a.tick - b.tick);
    return pass && { ...pass, divergences: all.filter(({ tick }, index) => tick !== all[index - 1]?.tick) };
  }, [pass, met]);
  return { check, error };
}

interface Wording {
  tone: "good" | "warn" | "bad";
  label: string;
  detail: string;
}

function wordingOf({ compared, divergences: [divergence], gaps, complete }: Check, live: boolean): Wording {
  const matched = `This browser replayed the session, and ${counted(compared, "checksum")} matched.`;
  if (divergence) {
    const detail = `From tick ${divergence.tick} to the next keyframe, this is not what was played. Run tickreel verify to find the cause.`;
    return { tone: "bad", label: `Diverges at tick ${divergence.tick}`, detail };
  }
  if (gaps.length > 0) {
    return {
      tone: "warn",
      label: counted(gaps.length, "gap"),
      detail: `${matched} The hatched ticks are missing or damaged.`,
    };
  }
  if (live)
    return {
      tone: "good",
      label: "Checksums match so far",
      detail: `${matched} It is still being played: reload for more.`,
    };
  if (!complete)
    return { tone: "warn", label: "Incomplete", detail: `${matched} The end of the session is missing.` };
  return { tone: "good", label: "Checksums match", detail: matched };
}

/** Whether what is on show is what was played. */
export function Verdict({
  check,
  error,
  live,
}: {
  check: Check | undefined;
  error: unknown;
  live: boolean;
}): VNode {
  const failed: Wording = { tone: "bad", label: "Not checked", detail: sentence(messageOf(error)) };
  if (!check && !error) return <span class="badge">Checking…</span>;
  const { tone, label, detail } = check ? wordingOf(check, live) : failed;
  return (
    <button
      type="button"
      class={`badge verdict ${tone}`}
      aria-label={label}
      title={detail}
      onClick={() => toast(detail, tone)}
    >
      <Icon name={tone === "good" ? "check" : "warning"} />
      <span class="wide-only">{label}</span>
    </button>
  );
}
