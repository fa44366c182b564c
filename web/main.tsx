import { render, type VNode } from "preact";
import { useState } from "preact/hooks";
import { askingForToken } from "./access.ts";
import { hasFlag, parameter } from "./address.ts";
import type { ReplaySource } from "./replay/recording.ts";
import { mergeDoubleClicks } from "./ui/double-click.ts";
import { DropTarget } from "./ui/drop-target.tsx";
import { lazy } from "./ui/lazy.tsx";
import { Toasts } from "./ui/toast.tsx";
import { TokenDialog } from "./ui/token-dialog.tsx";
import { unlockFromAddress } from "./unlock.ts";
import "./styles/index.css";

// Each page fetches only its own code.
const PlayPage = lazy("the game’s page", async () => (await import("./play/play-page.tsx")).PlayPage);
const SessionsPage = lazy(
  "the Sessions page",
  async () => (await import("./sessions/sessions-page.tsx")).SessionsPage,
);
const ReplayPage = lazy(
  "the replay viewer",
  async () => (await import("./replay/replay-page.tsx")).ReplayPage,
);

const game = /^\/play\/(.+)/.exec(location.pathname)?.[1];
const session = parameter("replay");

function App(): VNode {
  const [source, setSource] = useState<ReplaySource | undefined>(session ? { session, game } : undefined);
  const open = (file: File): void => {
    // A file has no address. Going back leads to the page on which it was opened.
    history.pushState(null, "", "/");
    addEventListener("popstate", () => location.reload());
    setSource({ file });
  };
  const page = game ? <PlayPage game={game} /> : <SessionsPage onOpen={open} />;
  return (
    <>
      {source ? <ReplayPage key={source} source={source} /> : page}
      {askingForToken.value && <TokenDialog />}
      {!hasFlag("embed") && <DropTarget onDrop={open} />}
      <Toasts />
    </>
  );
}

// A page that comes back from the history has lost its socket and its frames' ports.
addEventListener("pageshow", ({ persisted }) => persisted && game && location.reload());

// Opening the printed link in a tab that already shows the page changes only the fragment.
addEventListener("hashchange", unlockFromAddress);
mergeDoubleClicks();

await unlockFromAddress();
render(<App />, document.body);
