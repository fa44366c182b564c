import { render, type VNode } from "preact";
import { useState } from "preact/hooks";
import { askingForToken } from "./access.ts";
import { hasFlag, parameter } from "./address.ts";
import { PlayPage } from "./play/play-page.tsx";
import type { ReplaySource } from "./replay/recording.ts";
import { SessionsPage } from "./sessions/sessions-page.tsx";
import { mergeDoubleClicks } from "./ui/double-click.ts";
import { DropTarget } from "./ui/drop-target.tsx";
import { ErrorNotice } from "./ui/notice.tsx";
import { Toasts } from "./ui/toast.tsx";
import { TokenDialog } from "./ui/token-dialog.tsx";
import { unlockFromAddress } from "./unlock.ts";
import { useAnswer } from "./use-answer.ts";
import "./styles/index.css";

/** The viewer is most of the app's code, and players have no use for it. */
function LazyReplayPage({ source }: { source: ReplaySource }): VNode | null {
  const { value, error } = useAnswer(() => import("./replay/replay-page.tsx"), []);
  if (value) return <value.ReplayPage key={source} source={source} />;
  return error ? <ErrorNotice title="Could not load the replay viewer" error={error} /> : null;
}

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
      {source ? <LazyReplayPage source={source} /> : page}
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
