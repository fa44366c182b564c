import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { ownerToken } from "../access.ts";
import { playPath } from "../address.ts";
import { Tabs } from "../ui/controls.tsx";
import { IconButton } from "../ui/icon.tsx";
import { PanelButton, usePanel } from "../ui/panel.tsx";
import { copyLink } from "../ui/toast.tsx";
import { TopBar } from "../ui/top-bar.tsx";
import type { Rejoin } from "./join.ts";
import { LiveLog } from "./live-log.tsx";
import type { LiveRoom } from "./live-room.ts";
import { LiveStage } from "./live-stage.tsx";
import { ReportDialog } from "./report-dialog.tsx";
import { RoomPane } from "./room-pane.tsx";
import { SteeringBar } from "./steering-bar.tsx";

function LiveBadge({ live }: { live: LiveRoom }): VNode {
  const rttMs = live.rttMs.value;
  return (
    <span class="badge live" title="This session is being recorded">
      {live.room.watching ? "Watching" : "Live"}
      {rttMs !== undefined && <span class="ping">· {Math.round(rttMs)} ms</span>}
    </span>
  );
}

interface RoomScreenProps {
  live: LiveRoom;
  rejoin: Rejoin;
  /** The button that leads to other rooms. */
  rooms: VNode;
}

/** The page of a player or a spectator who has a room. */
export function RoomScreen({ live, rejoin, rooms }: RoomScreenProps): VNode {
  const { session, ended } = live.status.value;
  const isOwner = ownerToken.value !== null;
  const panel = usePanel(isOwner);
  const [reporting, setReporting] = useState(false);
  const isLive = live.connection.value === "open" && !ended;
  const invite = location.origin + playPath(live.game, { room: live.room.name });

  return (
    <div class="screen">
      <TopBar title={live.game} status={isLive && <LiveBadge live={live} />} onLeave={() => live.exit()}>
        {rooms}
        <IconButton
          labelled
          icon="link"
          label="Invite"
          onClick={() => copyLink(invite, "Copied a link to this room")}
        />
        {live.room.watching ? (
          <IconButton labelled icon="play" label="Take a seat" onClick={() => rejoin({ watch: false })} />
        ) : (
          <IconButton
            labelled
            icon="flag"
            label="Report this moment"
            disabled={!isLive}
            onClick={() => setReporting(true)}
          />
        )}
        <PanelButton {...panel} />
      </TopBar>
      <LiveStage live={live} rejoin={rejoin} />
      {panel.open && (
        <aside class="panel" aria-label="Room">
          <Tabs
            panes={{ Room: <RoomPane live={live} rejoin={rejoin} />, Log: <LiveLog session={session} /> }}
          />
        </aside>
      )}
      {isOwner && <SteeringBar live={live} />}
      {reporting && <ReportDialog live={live} onClose={() => setReporting(false)} />}
    </div>
  );
}
