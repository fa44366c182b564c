import type { VNode } from "preact";
import { Clock, SpeedPicker } from "../ui/controls.tsx";
import { IconButton } from "../ui/icon.tsx";
import type { ToolProps } from "./tools.tsx";

function ViewerPicker({ state: { player, contents } }: ToolProps): VNode | null {
  const viewer = player.viewer.value;
  const players = contents.value?.players;
  if (!players || (players.size === 0 && viewer === null)) return null;
  return (
    <select
      class="viewer"
      aria-label="Point of view"
      value={viewer ?? ""}
      onChange={(event) => player.lookAs(event.currentTarget.value || null)}
    >
      <option value="">See all</option>
      {[...players].map(([id, name]) => (
        <option key={id} value={id}>
          See as {name || id}
        </option>
      ))}
      {viewer !== null && !players.has(viewer) && (
        <option value={viewer}>See as {viewer} (not a player)</option>
      )}
    </select>
  );
}

/** The controls under the timeline. */
export function Transport({ state }: ToolProps): VNode {
  const { player } = state;
  const { tick } = player.shown.value;
  const playing = player.playing.value;
  return (
    <div class="transport">
      <IconButton
        class="shrinks primary"
        labelled
        icon={playing ? "pause" : "play"}
        label={playing ? "Pause" : "Play"}
        data-once
        keys="Space"
        onClick={() => player.toggle()}
      />
      <IconButton labelled icon="back" label="Step back" keys="←" onClick={() => player.step(-1)} />
      <IconButton labelled icon="forward" label="Step forward" keys="→" onClick={() => player.step(1)} />
      <Clock tick={tick} tickRate={player.tickRate} endTick={player.range.toTick} />
      <ViewerPicker state={state} />
      <SpeedPicker
        speed={player.speed.value}
        onChange={(chosen) => {
          player.speed.value = chosen;
        }}
      />
    </div>
  );
}
