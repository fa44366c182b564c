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

function Caps({ usage, retention: { maxSessions, maxBytes, maxAgeDays } }: GameItem): VNode {
  return (
    <>
      <div
        class="uses"
        title="Past a cap, the sweep removes sessions that are not kept. Sleeping matches and bugs’ examples do not count"
      >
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
    </>
  );
}

export interface ListedGame {
  game: string;
  /** False for one whose sessions were only imported or observed. */
  playable: boolean;
  /** Only for someone who may read. */
  caps?: GameItem;
}

/** A game, with a link to play it and how much of its caps its sessions use. */
export function GameCard({ game, playable, caps }: ListedGame): VNode {
  return (
    <article class="card game" aria-label={game}>
      <h2>{game}</h2>
      {playable ? (
        <a class="button primary" href={playPath(game)} aria-label={`Play ${game}`}>
          <Icon name="play" /> Play
        </a>
      ) : (
        <span class="badge">not published</span>
      )}
      {caps && <Caps {...caps} />}
    </article>
  );
}
