import type { VNode } from "preact";
import { pressKey } from "../replay/keys.ts";
import type { ToolProps } from "../replay/tools.tsx";
import { Pane } from "../stage/panes.tsx";
import { SceneStage } from "../stage/scene-stage.tsx";
import { ErrorNotice, Notice } from "../ui/notice.tsx";
import { buildName } from "./builds.ts";
import type { OtherRun } from "./other-run.ts";

/** The picture of the other build, in its own view. */
export function OtherPane({ state, run, onClose }: ToolProps & { run: OtherRun; onClose(): void }): VNode {
  const { scene, viewer, error, shown, range } = run.player;
  const { tick } = state.player.shown.value;
  const caption = <span class="muted">tick {shown.value.tick}</span>;
  return (
    <Pane title={buildName(run.hash)} caption={caption} onClose={onClose}>
      <SceneStage
        files={run.files}
        scene={scene}
        me={viewer.value ?? ""}
        onMessage={(message) => message.type === "key" && pressKey(message.key, state)}
      >
        {error.value !== undefined && <ErrorNotice title="The replay failed" error={error.value} />}
        {run.player.playable(tick) !== tick && (
          <Notice title="No such tick">
            On this build, play runs from tick {range.fromTick} to {range.toTick}.
          </Notice>
        )}
      </SceneStage>
    </Pane>
  );
}
