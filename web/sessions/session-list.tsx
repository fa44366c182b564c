import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { messageOf } from "../../room/errors.ts";
import { type SessionItem, sessionPageSchema } from "../../room/protocol/session.ts";
import { ownerToken } from "../access.ts";
import { parameter, rewriteAddress, withQuery } from "../address.ts";
import { ask, needsToken } from "../platform.ts";
import { sentence } from "../ui/format.ts";
import { Banner, ErrorNotice, Notice, Progress } from "../ui/notice.tsx";
import { useSteadyRows } from "../ui/steady-rows.tsx";
import { useAnswer } from "../use-answer.ts";
import { FilterBar, type Filters, filtersInAddress, NO_FILTERS, queryOf } from "./filter-bar.tsx";
import { PlayerCard } from "./player-card.tsx";
import { SessionTable } from "./session-table.tsx";

const PAGE_SIZE = 25;
export const REFRESH_MS = 3000;
const NO_ROWS: SessionItem[] = [];

/** Which sessions are listed. All of it is in the address. */
interface Place {
  filters: Filters;
  /** The cursor of each page after the first, up to this one. */
  cursors: string[];
}

function placeInAddress(): Place {
  return { filters: filtersInAddress(), cursors: parameter("cursor")?.split("_") ?? [] };
}

interface PagerProps extends Pick<Place, "cursors"> {
  next: string | null;
  onTurn(cursors: string[]): void;
}

function Pager({ cursors, next, onTurn }: PagerProps): VNode | null {
  if (cursors.length === 0 && !next) return null;
  return (
    <nav class="actions" aria-label="Pages">
      <button type="button" disabled={cursors.length === 0} onClick={() => onTurn(cursors.slice(0, -1))}>
        Newer
      </button>
      <button type="button" disabled={!next} onClick={() => next && onTurn([...new Set([...cursors, next])])}>
        Older
      </button>
    </nav>
  );
}

function NoSessions({ filters, onClear }: { filters: Filters; onClear(): void }): VNode {
  const clear = (
    <button type="button" onClick={onClear}>
      Clear the filters
    </button>
  );
  return Object.values(filters).some(Boolean) ? (
    <Notice title="No session matches" actions={clear} />
  ) : (
    <Notice title="No sessions yet">Play a game, and its recording appears here within seconds.</Notice>
  );
}

/** The sessions, with their filters and pages. It refreshes by itself. */
export function SessionList({ games, onChange }: { games: string[]; onChange(): void }): VNode {
  const [place, setPlace] = useState(placeInAddress);
  const { filters, cursors } = place;
  const load = async () => {
    const query = { ...queryOf(filters), limit: PAGE_SIZE, cursor: cursors.at(-1) };
    return { ...(await ask(sessionPageSchema, "/sessions", { query })), place };
  };
  const { value: page, error, loading, refresh } = useAnswer(load, [place, ownerToken.value], REFRESH_MS);
  const { rows, list, heading, catchUp, change } = useSteadyRows(
    page?.sessions ?? NO_ROWS,
    page?.place,
    "session",
  );

  const go = (next: Place): void => {
    rewriteAddress({ ...next.filters, cursor: next.cursors.join("_") });
    setPlace(next);
  };
  // For buttons that go with the old list, which would drop the focus.
  const turn = (next: Place): void => {
    go(next);
    heading.current?.focus();
  };
  const changed = (id: string, item?: SessionItem): void => {
    change(id, item);
    refresh();
    onChange();
  };
  // Deletes and sweeps can empty the last page.
  useEffect(() => {
    if (page?.sessions.length === 0 && cursors.length > 0) go({ filters, cursors: cursors.slice(0, -1) });
  }, [page]);

  return (
    <>
      <div class="list-heading">
        <h1 ref={heading} tabIndex={-1}>
          Sessions
        </h1>
        <a class="other-list" href={withQuery("/", { bugs: 1, game: filters.game })}>
          Bugs
        </a>
        {loading ? <Progress label="Loading…" /> : catchUp}
      </div>
      {!needsToken(error) && (
        <FilterBar filters={filters} games={games} onChange={(next) => go({ filters: next, cursors: [] })} />
      )}
      {error !== undefined && !page && <ErrorNotice title="Could not list the sessions" error={error} />}
      <PlayerCard player={filters.player} sessions={rows} everyMs={REFRESH_MS} />
      {rows.length > 0 && (
        <div ref={list} class="session-list" aria-busy={loading}>
          <SessionTable sessions={rows} onChange={changed} />
        </div>
      )}
      {page?.sessions.length === 0 && rows.length === 0 && cursors.length === 0 && !loading && (
        <NoSessions filters={filters} onClear={() => turn({ filters: NO_FILTERS, cursors: [] })} />
      )}
      {page && (
        <Pager cursors={cursors} next={page.cursor} onTurn={(next) => turn({ filters, cursors: next })} />
      )}
      {error !== undefined && page && (
        <Banner tone="warn">The list may be out of date. {sentence(messageOf(error))}</Banner>
      )}
    </>
  );
}
