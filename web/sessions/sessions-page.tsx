import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import { gameListSchema, playableSchema } from "../../room/protocol/game.ts";
import { askForToken, ownerToken, setToken } from "../access.ts";
import { hasFlag } from "../address.ts";
import { BugList } from "../bugs/bug-list.tsx";
import { ask, needsToken } from "../platform.ts";
import { IconButton } from "../ui/icon.tsx";
import { toast } from "../ui/toast.tsx";
import { TopBar } from "../ui/top-bar.tsx";
import { useAnswer } from "../use-answer.ts";
import { GameCard, type ListedGame } from "./game-card.tsx";
import { REFRESH_MS, SessionList } from "./session-list.tsx";

/** Every game with its caps or, for someone who may not read those, the games that can be played. */
async function listGames(): Promise<ListedGame[]> {
  try {
    const { games } = await ask(gameListSchema, "/games");
    return games.map((item) => ({ game: item.game, playable: item.build !== null, caps: item }));
  } catch (error) {
    if (!needsToken(error)) throw error;
    return (await ask(playableSchema, "/playable")).games.map((game) => ({ game, playable: true }));
  }
}

function forgetToken(): void {
  setToken(null);
  toast("This browser no longer has the token");
}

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

/** `/`: the games of this platform, and their sessions or, with `?bugs`, their bugs. */
export function SessionsPage({ onOpen }: { onOpen(file: File): void }): VNode {
  const token = ownerToken.value;
  const { value: games = [], refresh } = useAnswer(listGames, [token], REFRESH_MS);
  const slugs = games.map(({ game }) => game);
  return (
    <>
      <TopBar>
        <OpenFile onOpen={onOpen} />
        {token ? (
          <IconButton
            labelled="Forget"
            class="quiet"
            data-once
            icon="exit"
            label="Forget the token"
            onClick={forgetToken}
          />
        ) : (
          <IconButton labelled class="quiet" data-once icon="lock" label="Unlock" onClick={askForToken} />
        )}
      </TopBar>
      <main class="sessions-page">
        {games.length > 0 && (
          <section class="games" aria-label="Games">
            {games.map((game) => (
              <GameCard key={game.game} {...game} />
            ))}
          </section>
        )}
        {hasFlag("bugs") ? <BugList games={slugs} /> : <SessionList games={slugs} onChange={refresh} />}
      </main>
    </>
  );
}
