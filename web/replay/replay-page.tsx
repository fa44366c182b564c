import type { VNode } from "preact";
import { TickreelError } from "../../room/errors.ts";
import { ownerToken } from "../access.ts";
import { ErrorNotice } from "../ui/notice.tsx";
import { TopBar } from "../ui/top-bar.tsx";
import { useAnswer } from "../use-answer.ts";
import { openReplay, type ReplaySource } from "./recording.ts";
import { ReplayScreen } from "./replay-screen.tsx";

/** The page of `?replay=`, or of a dropped file. It opens the recording, and then shows the viewer. */
export function ReplayPage({ source }: { source: ReplaySource }): VNode {
  // Without the token that it was opened with, a stored session may no longer be shown.
  const token = "file" in source ? null : ownerToken.value;
  const answer = useAnswer((signal) => openReplay(source, signal), [source, token]);
  const { value: replay, error } = answer.loading ? {} : answer;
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
