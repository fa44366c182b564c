import type { VNode } from "preact";
import { Clock, SpeedPicker } from "../ui/controls.tsx";
import { IconButton } from "../ui/icon.tsx";
import { LatestFailure } from "./failure.tsx";
import type { LiveRoom } from "./live-room.ts";
import { useMirror } from "./use-mirror.ts";

function LiveClock({ live }: { live: LiveRoom }): VNode | undefined {
  const { tick } = useMirror(live.room.scene);
  const tickRate = live.description.value?.tickRate;
  return tickRate ? <Clock tick={tick} tickRate={tickRate} /> : undefined;
}

/** The owner's controls for the room's clock. */
export function SteeringBar({ live }: { live: LiveRoom }): VNode {
  const { paused, speed, ended } = live.status.value;
  const over = ended !== null;
  return (
    <footer class="deck">
      <LatestFailure live={live} />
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
