import type { InputCue } from "../../room/abi/cue.ts";
import { OBSERVED_BUILD, type Segment } from "../../room/recording/segment.ts";
import { type Paging, takePage } from "./page.ts";
import type { SessionReader } from "./reader.ts";
import { storedItems } from "./stored.ts";
import { surveyOf } from "./survey.ts";
import { hintOf, valuesIn } from "./tags.ts";
import { outsideText, type Period, rangeOf, secondsAt } from "./time.ts";

export interface ListedInput {
  t: number;
  tick: number;
  player: string;
  type: string;
  bot: boolean;
  values: Record<string, unknown>;
}

/** The accepted inputs, in the order they were applied. */
export async function listInputs(
  { stream, description }: SessionReader,
  question: Period & Paging & { player?: string; type?: string },
): Promise<{ inputs: ListedInput[]; cursor: string | null; hint?: string }> {
  const { player, type } = question;
  const matches = (cue: InputCue): boolean =>
    cue.player === (player ?? cue.player) && cue.input.type === (type ?? cue.input.type);
  const list = ({ tick, player, input, bot }: InputCue): ListedInput => {
    const values = valuesIn(input, description.inputs[input.type] ?? {});
    return { t: secondsAt(stream, tick), tick, player, type: input.type, bot: bot ?? false, values };
  };
  const inputsOf = ({ cues }: Segment): ListedInput[] =>
    cues.flatMap((cue) => (cue.type === "input" && matches(cue) ? list(cue) : []));
  const place = { range: rangeOf(stream, question), cursor: question.cursor };
  const { items, cursor } = await takePage(storedItems(stream, place, inputsOf), question);
  if (items.length > 0) return { inputs: items, cursor };
  if (stream.header.build === OBSERVED_BUILD) {
    return {
      inputs: items,
      cursor,
      hint: "the session was observed: its server reported states, not inputs",
    };
  }
  const { players } = await surveyOf(stream);
  const hint =
    outsideText(stream, place.range) ??
    hintOf("player", player, players.keys()) ??
    hintOf("input type", type, Object.keys(description.inputs));
  return { inputs: items, cursor, hint };
}
