import type { VNode } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import type { InputCue } from "../../room/abi/cue.ts";
import { countUpTo } from "../replay/by-tick.ts";
import type { ToolProps } from "../replay/tools.tsx";
import { ErrorNotice, Notice, Progress } from "../ui/notice.tsx";
import { useAnswer } from "../use-answer.ts";
import { InputList } from "./input-list.tsx";
import { SeenPane } from "./seen-pane.tsx";
import { chosenInput, nameOf, type Witness, witnessesOf } from "./witnesses.ts";

function Witnesses({ state, all, witness }: ToolProps & { all: Witness[]; witness: Witness }): VNode {
  const { player } = state;
  const [filter, setFilter] = useState<string>();
  const types = useMemo(() => [...new Set(witness.inputs.map(({ input }) => input.type))], [witness]);
  const inputs = useMemo(
    () => witness.inputs.filter(({ input }) => filter === undefined || input.type === filter),
    [witness, filter],
  );
  const showPane = (): void => {
    const pane = <SeenPane key={witness.id} state={state} witness={witness} />;
    state.beside.value = { ownTitle: "The room had", pane };
  };
  useEffect(showPane, [witness]);
  const choose = (input: InputCue): void => {
    state.setting("input").value = String(witness.inputs.indexOf(input));
    player.visit(input.tick);
    showPane();
  };
  const chosen = chosenInput(witness, state);
  const place = chosen ? inputs.indexOf(chosen) : -1;
  return (
    <div class="log seen">
      <div class="log-filters">
        <select
          aria-label="Player"
          value={witness.id}
          onChange={(event) => {
            state.setting("input").value = undefined;
            state.setting("seen").value = event.currentTarget.value;
          }}
        >
          {all.map((one) => (
            <option key={one.id} value={one.id}>
              {nameOf(one, state)}
            </option>
          ))}
        </select>
        <select
          aria-label="Type of input"
          onChange={(event) => setFilter(types[event.currentTarget.selectedIndex - 1])}
        >
          <option>All inputs</option>
          {types.map((type) => (
            <option key={type}>{type}</option>
          ))}
        </select>
      </div>
      <InputList
        inputs={inputs}
        at={place >= 0 ? place : countUpTo(inputs, player.shown.value.tick) - 1}
        isChosen={place >= 0}
        tickRate={player.tickRate}
        onChoose={choose}
      />
      <p class="muted">
        {witness.inputs.length > 0
          ? "Choose an input to see their screen as they sent it."
          : "No input names its picture. That takes predict or rewind."}{" "}
        {!state.beside.value && (
          <button type="button" class="text" onClick={showPane}>
            Show the picture
          </button>
        )}
      </p>
    </div>
  );
}

/** Puts a player's own picture beside the room's, and lists their inputs. The address has them as `seen` and `input`. */
export function SeenTool({ state }: ToolProps): VNode {
  const { value: all, error } = useAnswer(() => witnessesOf(state.replay.background.stream), [state]);
  if (error) return <ErrorNotice title="Could not read what players saw" error={error} />;
  if (!all) return <Progress label="Reading…" />;
  const wanted = state.setting("seen").value ?? state.player.viewer.peek();
  const witness = all.find(({ id }) => id === wanted) ?? all[0];
  return witness ? (
    <Witnesses key={witness.id} state={state} all={all} witness={witness} />
  ) : (
    <Notice title="Nobody’s picture was recorded">
      The play page and <code>tickreel/client</code> keep a track of what they draw. Bots and other clients do
      not.
    </Notice>
  );
}
