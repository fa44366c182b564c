import type { InputCue } from "../../room/abi/cue.ts";
import { readSegments, type Stream } from "../../room/recording/stream.ts";
import { readTakes, type SeenTake } from "../../room/replay/takes.ts";
import type { ReplayState } from "../replay/replay-state.ts";

/** A player whose client kept a track of what it drew. */
export interface Witness {
  id: string;
  takes: SeenTake[];
  /** Those that say which picture they were aimed by, in the order they were played. */
  inputs: InputCue[];
}

const known = new WeakMap<Stream, Promise<Witness[]>>();

async function readWitnesses(stream: Stream): Promise<Witness[]> {
  const witnesses = new Map<string, Witness>();
  for (const take of await readTakes(stream)) {
    const id = take.player;
    if (!witnesses.get(id)?.takes.push(take)) witnesses.set(id, { id, takes: [take], inputs: [] });
  }
  for await (const { cues } of readSegments(stream)) {
    for (const cue of cues) {
      if (cue.type === "input" && !cue.bot && (cue.seq !== undefined || cue.seen))
        witnesses.get(cue.player)?.inputs.push(cue);
    }
  }
  return [...witnesses.values()];
}

/** A recording is read for them once. */
export function witnessesOf(stream: Stream): Promise<Witness[]> {
  const witnesses = known.get(stream) ?? readWitnesses(stream);
  known.set(stream, witnesses);
  return witnesses;
}

export function nameOf({ id }: Witness, { contents }: ReplayState): string {
  return contents.value?.players.get(id) || id;
}

/** The input that the address names by its place in the list, for as long as its tick is on show. */
export function chosenInput({ inputs }: Witness, state: ReplayState): InputCue | undefined {
  const input = inputs[Number(state.setting("input").value)];
  return input?.tick === state.player.shown.value.tick && !state.player.playing.value ? input : undefined;
}
