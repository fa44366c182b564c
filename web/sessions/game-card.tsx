import type { VNode } from "preact";
import type { GameItem } from "../../room/protocol/game.ts";
import { counted, formatBytes } from "../../room/units.ts";
import { playPath } from "../address.ts";
import { Icon } from "../ui/icon.tsx";

function Use({ label, share }: { label: string; share: number }): VNode {
  return (
    <div class="use" style={{ "--share": Math.min(1, share) }}>
      {label}
    </div>
  );
}

/** A game, and how much of its caps its sessions use. */
export function GameCard({ game, build, usage, retention }: GameItem): VNode {
  const { maxSessions, maxBytes, maxAgeDays } = retention;
  return (
    <article class="card game" aria-label={game}>
      <h2>{game}</h2>
      {build ? (
        <a class="button primary" href={playPath(game)} aria-label={`Play ${game}`}>
          <Icon name="play" /> Play
        </a>
      ) : (
        <span class="badge" title="Its sessions were imported or observed">
          not published
        </span>
      )}
      <div class="uses" title="Past a cap, the oldest sessions that are not kept are removed">
        <Use
          label={`${usage.sessions.toLocaleString("en")} of ${counted(maxSessions, "session")}`}
          share={usage.sessions / maxSessions}
        />
        <Use
          label={`${formatBytes(usage.bytes)} of ${formatBytes(maxBytes)}`}
          share={usage.bytes / maxBytes}
        />
      </div>
      {maxAgeDays !== null && <p class="muted">Removed after {counted(maxAgeDays, "day")}</p>}
    </article>
  );
}
