import type { VNode } from "preact";
import type { RoomStatus } from "../../room/protocol/socket.ts";
import { useMirror } from "../stage/use-mirror.ts";
import { Clock, SpeedPicker } from "../ui/controls.tsx";
import { IconButton } from "../ui/icon.tsx";
import { LatestFailure } from "./latest-failure.tsx";
import type { LiveRoom } from "./live-room.ts";

function LiveClock({ live }: { live: LiveRoom }): VNode | undefined {
  const { tick } = useMirror(live.scene);
  const tickRate = live.state.value.files?.description.tickRate;
  return tickRate ? <Clock tick={tick} tickRate={tickRate} /> : undefined;
}

/** The owner's hold on the room's clock. */
export function SteeringBar({ live, status }: { live: LiveRoom; status: RoomStatus }): VNode {
  const { paused, speed } = status;
  const over = status.ended !== null;
  return (
    <footer class="deck">
      <LatestFailure live={live} status={status} />
      <div class="transport">
        <IconButton
          class="shrinks primary"
          labelled
          icon={paused ? "play" : "pause"}
          label={paused ? "Resume" : "Pause"}
          disabled={over}
          onClick={() => live.steer({ action: paused ? "resume" : "pause" })}
        />
        <IconButton
          icon="forward"
          label="Step one tick"
          labelled="Step"
          disabled={over}
          onClick={() => live.steer({ action: "step" })}
        />
        <IconButton
          labelled
          icon="restart"
          label="Restart"
          onClick={() => live.steer({ action: "restart" })}
        />
        <LiveClock live={live} />
        <SpeedPicker speed={speed} onChange={(value) => live.steer({ action: "speed", value })} />
      </div>
    </footer>
  );
}
