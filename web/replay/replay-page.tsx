import type { VNode } from "preact";
import { useEffect, useMemo } from "preact/hooks";
import { TickreelError } from "../../room/errors.ts";
import { ErrorNotice } from "../ui/notice.tsx";
import { TopBar } from "../ui/top-bar.tsx";
import { useAnswer } from "../use-answer.ts";
import { openReplay, type ReplaySource } from "./recording.ts";
import { ReplayScreen } from "./replay-screen.tsx";

/** `?replay=`, or a file that was dropped on a page. */
export function ReplayPage({ source }: { source: ReplaySource }): VNode {
  const closed = useMemo(() => new AbortController(), []);
  useEffect(() => () => closed.abort(), []);
  const { value: replay, error } = useAnswer(() => openReplay(source, closed.signal), [source]);
  if (replay) return <ReplayScreen key={replay} replay={replay} />;

  const early = error instanceof TickreelError && error.code === "not-watchable";
  const name = "file" in source ? source.file.name : "this session";
  const actions = (
    <a class="button" href="/">
      All sessions
    </a>
  );
  return (
    <div class="screen">
      <TopBar title={"file" in source ? source.file.name : source.game} />
      <main class="stage" aria-busy={!error}>
        {error !== undefined && (
          <ErrorNotice
            title={early ? "Not watchable yet" : `Could not open ${name}`}
            error={error}
            actions={actions}
          />
        )}
      </main>
    </div>
  );
}
