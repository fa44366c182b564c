import type { VNode } from "preact";
import type { Key } from "../../client/mount/messages.ts";
import { Clock, SpeedPicker } from "../ui/controls.tsx";
import { IconButton } from "../ui/icon.tsx";
import type { Mark } from "./marks.ts";
import type { ReplayPlayer } from "./replay-player.ts";

const STRIDE_SECONDS = 1;

/** Does what a key stands for in the viewer, and says whether it stood for anything. */
export function pressKey({ key, shiftKey }: Key, player: ReplayPlayer, marks: Mark[]): boolean {
  const { tick } = player.shown.value;
  const stride = shiftKey ? Math.ceil(STRIDE_SECONDS * player.tickRate) : 1;
  const actions: Record<string, () => void> = {
    " ": () => player.toggle(),
    ArrowLeft: () => player.step(-stride),
    ArrowRight: () => player.step(stride),
    Home: () => player.visit(player.range.fromTick),
    End: () => player.visit(player.range.toTick),
    "[": () => player.visit(marks.findLast((mark) => mark.tick < tick)?.tick ?? tick),
    "]": () => player.visit(marks.find((mark) => mark.tick > tick)?.tick ?? tick),
  };
  actions[key]?.();
  return key in actions;
}

export function Transport({ player }: { player: ReplayPlayer }): VNode {
  const { tick } = player.shown.value;
  const playing = player.playing.value;
  return (
    <div class="transport">
      <IconButton
        class="shrinks primary"
        labelled
        icon={playing ? "pause" : "play"}
        label={playing ? "Pause" : "Play"}
        keys="Space"
        onClick={() => player.toggle()}
      />
      <IconButton labelled icon="back" label="Step back" keys="←" onClick={() => player.step(-1)} />
      <IconButton labelled icon="forward" label="Step forward" keys="→" onClick={() => player.step(1)} />
      <Clock tick={tick} tickRate={player.tickRate} endTick={player.range.toTick} />
      <SpeedPicker
        speed={player.speed.value}
        onChange={(chosen) => {
          player.speed.value = chosen;
        }}
      />
    </div>
  );
}
