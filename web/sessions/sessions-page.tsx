import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { gameListSchema } from "../../room/protocol/game.ts";
import { type SessionPage, sessionPageSchema } from "../../room/protocol/session.ts";
import { askForToken, ownerToken, setToken } from "../access.ts";
import { rewriteAddress } from "../address.ts";
import { ask, needsToken } from "../platform.ts";
import { IconButton } from "../ui/icon.tsx";
import { ErrorNotice, Notice } from "../ui/notice.tsx";
import { TopBar } from "../ui/top-bar.tsx";
import { useAnswer } from "../use-answer.ts";
import { FilterBar, type Filters, filtersInAddress, NO_FILTERS } from "./filter-bar.tsx";
import { GameCard } from "./game-card.tsx";
import { SessionTable } from "./session-table.tsx";

const PAGE_SIZE = 25;
const REFRESH_MS = 3000;

function OpenFile({ onOpen }: { onOpen(file: File): void }): VNode {
  const picker = useRef<HTMLInputElement>(null);
  return (
    <>
      <IconButton labelled icon="open" label="Open a recording" onClick={() => picker.current?.click()} />
      <input
        ref={picker}
        type="file"
        hidden
        onChange={({ currentTarget: { files } }) => files?.[0] && onOpen(files[0])}
      />
    </>
  );
}

interface PagerProps {
  /** Of the pages up to this one, the first left out. */
  cursors: string[];
  page: SessionPage;
  onTurn(cursors: string[]): void;
}

function Pager({ cursors, page: { cursor }, onTurn }: PagerProps): VNode | null {
  if (cursors.length === 0 && !cursor) return null;
  return (
    <nav class="actions" aria-label="Pages">
      <button type="button" disabled={cursors.length === 0} onClick={() => onTurn(cursors.slice(0, -1))}>
        Newer
      </button>
      <button
        type="button"
        disabled={!cursor}
        onClick={() => cursor && onTurn([...new Set([...cursors, cursor])])}
      >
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

/** `/`: the games of this platform, and their sessions. */
export function SessionsPage({ onOpen }: { onOpen(file: File): void }): VNode {
  const token = ownerToken.value;
  const [filters, setFilters] = useState(filtersInAddress);
  const [cursors, setCursors] = useState<string[]>([]);
  const [changes, setChanges] = useState(0);
  const games = useAnswer(() => ask(gameListSchema, "/games"), [changes], REFRESH_MS).value?.games ?? [];
  const { value: page, error } = useAnswer(
    () =>
      ask(sessionPageSchema, "/sessions", {
        query: { ...filters, limit: PAGE_SIZE, cursor: cursors.at(-1) },
      }),
    [filters, cursors, changes],
    REFRESH_MS,
  );
  const filter = (next: Filters): void => {
    rewriteAddress(next);
    setFilters(next);
    setCursors([]);
  };
  const heading = useRef<HTMLHeadingElement>(null);
  const turn = (next: string[]): void => {
    setCursors(next);
    heading.current?.scrollIntoView({ block: "nearest" });
  };
  // Deletes and sweeps can empty the last page.
  useEffect(() => {
    if (page?.sessions.length === 0 && cursors.length > 0) setCursors(cursors.slice(0, -1));
  }, [page]);
  const locked = needsToken(error);

  return (
    <>
      <TopBar>
        <OpenFile onOpen={onOpen} />
        {token ? (
          <IconButton labelled icon="lock" label="Forget the token" onClick={() => setToken(null)} />
        ) : (
          <IconButton labelled icon="lock" label="Unlock" onClick={askForToken} />
        )}
      </TopBar>
      <main class="sessions-page">
        {!locked && games.length > 0 && (
          <section class="games" aria-label="Games">
            {games.map((game) => (
              <GameCard key={game.game} {...game} />
            ))}
          </section>
        )}
        <h1 ref={heading}>Sessions</h1>
        {!locked && <FilterBar filters={filters} games={games.map(({ game }) => game)} onChange={filter} />}
        {error !== undefined ? (
          <ErrorNotice title="Could not list the sessions" error={error} />
        ) : (
          page && (
            <>
              {page.sessions.length > 0 ? (
                <SessionTable sessions={page.sessions} onChange={() => setChanges((count) => count + 1)} />
              ) : (
                cursors.length === 0 && <NoSessions filters={filters} onClear={() => filter(NO_FILTERS)} />
              )}
              <Pager cursors={cursors} page={page} onTurn={turn} />
            </>
          )
        )}
      </main>
    </>
  );
}
