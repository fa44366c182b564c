import type { Turn } from "../abi/simulation.ts";
import type { RemoteSimulation } from "../sandbox/sandbox.ts";
import { closeSegment, Recorder, type SessionStart } from "./recorder.ts";
import type { Segment } from "./segment.ts";

/** Plays a new simulation as fast as it goes, up to `toTick` or the game's end, and gives the whole session. */
export async function* recordHeadless(
  simulation: RemoteSimulation,
  options: Omit<SessionStart, "keyframe">,
  { toTick, cues, ...rest }: Turn,
): AsyncGenerator<Segment> {
  try {
    const recorder = new Recorder({ ...options, keyframe: await simulation.snapshot() });
    let [first, end] = [0, 0];
    for (let final = false; !final; ) {
      const stop = Math.min(toTick, recorder.dueTick);
      while ((cues[first]?.tick ?? Infinity) <= recorder.tick) first++;
      while ((cues[end]?.tick ?? Infinity) <= stop) end++;
      const played = await simulation.play({ ...rest, toTick: stop, cues: cues.slice(first, end) });
      recorder.add(played);
      final = played.tick >= toTick || played.ended !== null;
      if (final || recorder.due) yield await closeSegment(recorder, simulation, final);
    }
  } finally {
    await simulation.close();
  }
}
