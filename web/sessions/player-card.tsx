import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import { z } from "zod";
import { route } from "../../room/protocol/http.ts";
import type { SessionItem } from "../../room/protocol/session.ts";
import { ownerToken } from "../access.ts";
import { ask, gamePath, request } from "../platform.ts";
import { Dialog } from "../ui/dialog.tsx";
import { formatExact } from "../ui/format.ts";
import { attempt } from "../ui/toast.tsx";
import { useAnswer } from "../use-answer.ts";

const savedSchema = z.object({ saved: z.record(z.string(), z.unknown()) });

interface SavedDataProps {
  game: string;
  player: string;
  everyMs: number;
}

/** What one game keeps for a player. Only the owner may read it. */
function SavedData({ game, player, everyMs }: SavedDataProps): VNode | null {
  const path = gamePath(game, route`/players/${player}`);
  const { value, refresh } = useAnswer(() => ask(savedSchema, path), [path, ownerToken.value], everyMs);
  const [confirming, setConfirming] = useState(false);
  const holder = useRef<HTMLDivElement>(null);
  const fields = Object.entries(value?.saved ?? {});
  const forget = async (): Promise<void> => {
    setConfirming(false);
    await attempt(() => request(path, { method: "DELETE" }), "Forgetting…");
    // The button goes with the data, and would drop the focus.
    holder.current?.closest("section")?.focus();
    refresh();
  };
  if (fields.length === 0) return null;
  return (
    <div class="saved-data" ref={holder}>
      <span class="muted">Saved in {game}</span>
      {fields.map(([name, saved]) => (
        <span key={name}>
          {name}: <bdi>{formatExact(saved)}</bdi>
        </span>
      ))}
      <button type="button" class="small" onClick={() => setConfirming(true)}>
        Forget saved data
      </button>
      {confirming && (
        <Dialog
          title="Forget this player’s saved data?"
          action="Forget"
          dangerous
          onSubmit={forget}
          onCancel={() => setConfirming(false)}
        >
          <p>Every saved field of {game} goes back to its default, for good. The sessions stay.</p>
        </Dialog>
      )}
    </div>
  );
}

interface PlayerCardProps extends Omit<SavedDataProps, "game"> {
  /** The listed sessions, newest first. */
  sessions: SessionItem[];
}

/** The player whose sessions are listed, if the filter is a player's id. */
export function PlayerCard({ player, sessions, everyMs }: PlayerCardProps): VNode | null {
  const own = sessions.filter(({ players }) => players.includes(player));
  const [name, ...formerNames] = new Set(own.map(({ names }) => names[player] || player));
  if (name === undefined) return null;
  return (
    <section class="player-card" aria-label="Chosen player" tabIndex={-1}>
      <div>
        <strong>
          <bdi>{name}</bdi>
        </strong>{" "}
        <code class="muted">{player}</code>
      </div>
      {formerNames.length > 0 && (
        <div class="muted">
          Also played as <bdi>{formerNames.join(", ")}</bdi>
        </div>
      )}
      {[...new Set(own.map(({ game }) => game))].map((game) => (
        <SavedData key={`${game}/${player}`} game={game} player={player} everyMs={everyMs} />
      ))}
    </section>
  );
}
