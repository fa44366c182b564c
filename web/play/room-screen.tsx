import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { ownerToken } from "../access.ts";
import { playPath } from "../address.ts";
import { Stage } from "../stage/stage.tsx";
import { Tabs } from "../ui/controls.tsx";
import { IconButton } from "../ui/icon.tsx";
import { Banner } from "../ui/notice.tsx";
import { PanelButton, usePanel } from "../ui/panel.tsx";
import { copyLink } from "../ui/toast.tsx";
import { TopBar } from "../ui/top-bar.tsx";
import { LiveLog } from "./live-log.tsx";
import type { LiveRoom } from "./live-room.ts";
import { Outcome } from "./outcome.tsx";
import { ReportDialog } from "./report-dialog.tsx";
import { RoomPane } from "./room-pane.tsx";
import { SteeringBar } from "./steering-bar.tsx";

/** Gives up the seat and takes a new one: in this room or `elsewhere`, and perhaps under a new name. */
export type Rejoin = (change?: { elsewhere?: boolean; name?: string }) => void;

/** The page of a player who has a room. */
export function RoomScreen({ live, rejoin }: { live: LiveRoom; rejoin: Rejoin }): VNode {
  const { files } = live.state.value;
  const { link, player = "", status, rttMs } = live.seat.state.value;
  const isOwner = ownerToken.value !== null;
  const panel = usePanel(isOwner);
  const [reporting, setReporting] = useState(false);
  const playing = link === "open" && !status?.ended;

  const connection = playing && (
    <span class="badge live" title="This session is being recorded">
      Live{rttMs !== undefined && <span class="ping">· {Math.round(rttMs)} ms</span>}
    </span>
  );
  const banners = (
    <>
      {link === "reconnecting" && <Banner tone="warn">No connection. Reconnecting…</Banner>}
      {playing && status?.paused && <Banner>Paused</Banner>}
      {playing && status?.autoplay[player]?.on && (
        <Banner>Autoplay is on. Any key or touch takes over.</Banner>
      )}
    </>
  );
  const invite = location.origin + playPath(live.game, { room: live.room });

  return (
    <div class="screen">
      <TopBar title={live.game} status={connection} onLeave={() => live.leave()}>
        <IconButton
          labelled
          icon="link"
          label="Invite"
          onClick={() => copyLink(invite, "Copied a link to this room")}
        />
        <IconButton
          labelled
          icon="flag"
          label="Report this moment"
          disabled={!playing}
          onClick={() => setReporting(true)}
        />
        <PanelButton {...panel} />
      </TopBar>
      <Stage
        files={files}
        scene={live.scene}
        me={player}
        playing
        onMessage={(message) => live.hear(message)}
        banners={banners}
      >
        <Outcome live={live} rejoin={rejoin} />
      </Stage>
      {panel.open && status && (
        <aside class="panel" aria-label="Room">
          <Tabs
            panes={{
              Room: <RoomPane live={live} status={status} rejoin={rejoin} />,
              Log: <LiveLog session={status.session} />,
            }}
          />
        </aside>
      )}
      {isOwner && status && <SteeringBar live={live} status={status} />}
      {reporting && <ReportDialog live={live} onClose={() => setReporting(false)} />}
    </div>
  );
}
