import type { VNode } from "preact";
import type { Key } from "../stage/messages.ts";
import { useStore } from "../store.ts";
import { Clock, SpeedPicker } from "../ui/controls.tsx";
import { IconButton } from "../ui/icon.tsx";
import type { Mark } from "./marks.ts";
import type { Projector } from "./replay-player.ts";

const STRIDE_SECONDS = 1;

/** Does what a key stands for in the viewer, and says whether it stood for anything. */
export function pressKey({ key, shiftKey }: Key, projector: Projector, marks: Mark[]): boolean {
  const { tick } = projector.state;
  const stride = shiftKey ? Math.ceil(STRIDE_SECONDS * projector.tickRate) : 1;
  const actions: Record<string, () => void> = {
    " ": () => projector.toggle(),
    ArrowLeft: () => projector.step(-stride),
    ArrowRight: () => projector.step(stride),
    Home: () => projector.visit(projector.range.fromTick),
    End: () => projector.visit(projector.range.toTick),
    "[": () => projector.visit(marks.findLast((mark) => mark.tick < tick)?.tick ?? tick),
    "]": () => projector.visit(marks.find((mark) => mark.tick > tick)?.tick ?? tick),
  };
  actions[key]?.();
  return key in actions;
}

export function Transport({ projector }: { projector: Projector }): VNode {
  const { tick, playing, speed } = useStore(projector);
  return (
    <div class="transport">
      <IconButton
        class="shrinks primary"
        labelled
        icon={playing ? "pause" : "play"}
        label={playing ? "Pause" : "Play"}
        keys="Space"
        onClick={() => projector.toggle()}
      />
      <IconButton labelled icon="back" label="Step back" keys="←" onClick={() => projector.step(-1)} />
      <IconButton labelled icon="forward" label="Step forward" keys="→" onClick={() => projector.step(1)} />
      <Clock tick={tick} tickRate={projector.tickRate} endTick={projector.range.toTick} />
      <SpeedPicker speed={speed} onChange={(chosen) => projector.update({ speed: chosen })} />
    </div>
  );
}
