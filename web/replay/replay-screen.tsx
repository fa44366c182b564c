import type { VNode } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { readLink } from "../access.ts";
import { downloadRecording } from "../download.ts";
import { Pane, Panes } from "../stage/panes.tsx";
import { SceneStage } from "../stage/scene-stage.tsx";
import { formatMoment } from "../ui/format.ts";
import { IconButton } from "../ui/icon.tsx";
import { ErrorNotice } from "../ui/notice.tsx";
import { PanelButton, usePanel } from "../ui/panel.tsx";
import { copyLink } from "../ui/toast.tsx";
import { TopBar } from "../ui/top-bar.tsx";
import { listenToKeys, pressKey } from "./keys.ts";
import { MarkNote, MarkRow } from "./mark-row.tsx";
import { PerfStrip } from "./perf-strip.tsx";
import { Plots } from "./plot.tsx";
import type { Replay } from "./recording.ts";
import { keepAddress, linkTo, startAtAddress } from "./replay-address.ts";
import { ReplayState } from "./replay-state.ts";
import { ShareDialog } from "./share-dialog.tsx";
import { Lanes, Timeline } from "./timeline.tsx";
import { ToolPanel, type ToolProps } from "./tools.tsx";
import { Transport } from "./transport.tsx";
import { useVerdict } from "./verdict.tsx";

function Picture({ state }: ToolProps): VNode {
  const { scene, viewer, error } = state.player;
  return (
    <SceneStage
      files={state.replay.files}
      scene={scene}
      me={viewer.value ?? ""}
      onMessage={(message) => message.type === "key" && pressKey(message.key, state)}
    >
      {error.value !== undefined && <ErrorNotice title="The replay failed" error={error.value} />}
    </SceneStage>
  );
}

function Pictures({ state }: ToolProps): VNode {
  const { ownTitle, pane } = state.beside.value ?? {};
  return (
    <Panes>
      <Pane title={ownTitle} caption={<ShownTick state={state} />}>
        <Picture state={state} />
      </Pane>
      {pane}
    </Panes>
  );
}

function ShownTick({ state }: ToolProps): VNode {
  return <span class="muted">tick {state.player.shown.value.tick}</span>;
}

/** What can be done with a session that the platform stores. */
function SessionActions({ state }: ToolProps): VNode {
  const [sharing, setSharing] = useState(false);
  const copied = `Copied a link to this tick${readLink.value ? "" : ". For someone without your token, use Share"}`;
  const share = (): void => {
    state.player.pause();
    setSharing(true);
  };
  return (
    <>
      {/* A phone has room for one of the two. */}
      <span class={readLink.value ? undefined : "wide-only"}>
        <IconButton
          labelled
          icon="link"
          label="Link to this tick"
          onClick={() => copyLink(linkTo(state), copied)}
        />
      </span>
      {!readLink.value && <IconButton icon="share" label="Share" labelled onClick={share} />}
      {sharing && <ShareDialog state={state} onClose={() => setSharing(false)} />}
      <IconButton
        data-once
        icon="download"
        label="Download the recording"
        onClick={() => downloadRecording(state.replay.stream.header.session)}
      />
    </>
  );
}

/** The viewer, once its recording is open: the picture, the timeline under it, and a panel of tools beside it. */
export function ReplayScreen({ replay }: { replay: Replay }): VNode {
  const { stream, item } = replay;
  const state = useMemo(() => new ReplayState(replay), [replay]);
  const panel = usePanel(true, state.setting("tool").peek() !== undefined);
  const verdict = useVerdict(state);

  useEffect(() => {
    startAtAddress(state.player);
    return () => state.player.pause();
  }, [state]);
  useEffect(() => item && keepAddress(state), [state]);
  useEffect(() => listenToKeys(state), [state]);
  useEffect(() => {
    // A comparison in the address, or a query on the timeline, is shown whichever tab is open.
    if (state.setting("with").peek())
      void import("../compare/comparison.tsx").then(({ Comparison }) => state.part(Comparison));
    if (state.setting("sqlMarks").peek())
      void import("../sql/sql-console.ts").then(({ SqlConsole }) => state.part(SqlConsole));
  }, [state]);

  const status = (
    <>
      <span class="muted subtitle">
        {formatMoment(stream.header.startedAt)} · <code>{stream.header.session}</code>
      </span>
      {verdict.badge}
    </>
  );
  return (
    <div class="screen replay">
      <TopBar title={stream.game} status={status}>
        {item && <SessionActions state={state} />}
        <PanelButton {...panel} />
      </TopBar>
      <Pictures state={state} />
      {panel.open && <ToolPanel state={state} />}
      <footer class="deck">
        {verdict.note}
        <MarkNote state={state} />
        <Lanes player={state.player}>
          <Plots state={state} />
          <div>
            <MarkRow state={state} />
            <Timeline state={state} />
          </div>
          <PerfStrip state={state} />
        </Lanes>
        <Transport state={state} />
      </footer>
    </div>
  );
}
