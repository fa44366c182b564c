import type { VNode } from "preact";
import { useEffect, useMemo } from "preact/hooks";
import { SeenPictures, type Still } from "../../room/replay/seen-pictures.ts";
import { pressKey } from "../replay/keys.ts";
import type { ToolProps } from "../replay/tools.tsx";
import { Pane } from "../stage/panes.tsx";
import { SceneStage } from "../stage/scene-stage.tsx";
import { Icon } from "../ui/icon.tsx";
import { Banner, ErrorNotice, Notice } from "../ui/notice.tsx";
import { SeenPlayer } from "./seen-player.ts";
import { chosenInput, nameOf, type Witness } from "./witnesses.ts";

const DOUBTS = {
  differs: "The client’s hash does not match this picture. The client was changed, or the replay diverges.",
  unhashed: "The track ends before the hash that would confirm this picture.",
};

function Verdict({ still: { verdict } }: { still: Still }): VNode {
  return verdict === "verified" ? (
    <span class="badge good" title="The client’s hashes before and after this picture match">
      <Icon name="check" />
      Verified
    </span>
  ) : (
    <span class={`badge ${verdict === "differs" ? "bad" : "warn"}`}>
      <Icon name="warning" />
      Not verified
    </span>
  );
}

/** Which moments a picture is made of. */
function describe({ picture: { tick, seen } }: Still): string {
  const past = Number((seen.from + (seen.to - seen.from) * seen.blend).toFixed(1));
  return tick > past ? `tick ${tick}, the rest at ${past}` : `tick ${past}`;
}

/** A player's own picture, which follows the replay's tick. */
export function SeenPane({ state, witness }: ToolProps & { witness: Witness }): VNode {
  const { replay, player } = state;
  const seen = useMemo(() => new SeenPlayer(new SeenPictures(witness.takes, replay.background)), [witness]);
  const { tick } = player.shown.value;
  const isPlaying = player.playing.value;
  const input = chosenInput(witness, state);
  const moment = useMemo(() => input ?? { tick }, [input, tick]);
  useEffect(() => seen.show(moment, isPlaying), [seen, moment]);
  useEffect(() => () => seen.close(), [seen]);

  const shown = seen.shown.value;
  // In play it is always a moment behind.
  const isCurrent =
    shown?.moment === moment || (isPlaying && shown && Math.abs(tick - shown.moment.tick) <= player.tickRate);
  const { still, error } = (isCurrent && shown) || {};
  const caption = still ? (
    <>
      <Verdict still={still} />
      <span class="muted">{input ? `${input.input.type} at ${describe(still)}` : describe(still)}</span>
    </>
  ) : (
    <span class="badge">{isCurrent ? "No picture" : "Drawing…"}</span>
  );
  const absence = witness.takes.some(({ isReadable }) => isReadable)
    ? "Their tab was hidden, they were away, or this part of their track was lost."
    : "Their client was of a version that draws otherwise than this one.";
  const close = (): void => {
    state.beside.value = undefined;
  };
  return (
    <Pane title={`${nameOf(witness, state)} saw`} caption={caption} isFaded={!still} onClose={close}>
      <SceneStage
        files={replay.files}
        scene={seen.feed}
        me={witness.id}
        onMessage={(message) => message.type === "key" && pressKey(message.key, state)}
        banners={
          still && still.verdict !== "verified" && <Banner tone="warn">{DOUBTS[still.verdict]}</Banner>
        }
      >
        {error !== undefined && <ErrorNotice title="Could not draw this again" error={error} />}
        {isCurrent && !still && error === undefined && <Notice title="No picture">{absence}</Notice>}
      </SceneStage>
    </Pane>
  );
}
