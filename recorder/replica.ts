import type { Cue } from "../room/abi/cue.ts";
import type { Description } from "../room/abi/description.ts";
import type { Entry } from "../room/abi/entry.ts";
import type { Snapshot } from "../room/abi/snapshot.ts";
import { checksumOf } from "../room/engine/checksum.ts";
import type { World } from "../room/engine/game.ts";
import { Instance } from "../room/engine/instance.ts";
import { takeSnapshot } from "../room/engine/snapshot.ts";
import { blueprintOf, genesisOf } from "../room/engine/state.ts";
import { ticker } from "../room/engine/tick.ts";
import { Misfit } from "../room/engine/values.ts";
import { withWriteGuard } from "../room/engine/write-guard.ts";
import { TickreelError } from "../room/errors.ts";
import { observedRuntime } from "./game.ts";
import { patchFor, type Reported } from "./patch.ts";

/** An observed game's world, kept by the same engine that will replay it, so that their checksums agree. */
export class Replica {
  readonly #instance: Instance;
  readonly #playTick: ReturnType<typeof ticker>;
  /** A second world, for the log and phases. They come after their tick's checksum, so they join the first with the next patch. */
  readonly #logWorld: Instance;
  #phasesChanged = false;

  constructor(description: Description) {
    const runtime = observedRuntime(description);
    const blueprint = blueprintOf(description);
    this.#instance = new Instance(runtime, blueprint, genesisOf(0));
    this.#playTick = ticker(this.#instance);
    this.#logWorld = new Instance(runtime, blueprint, genesisOf(0));
    this.#logWorld.source = "observe";
  }

  /** Plays the next tick, and gives the cues to record. A frame that does not fit changes nothing. */
  advance(entities: Iterable<Reported>, globals: Reported | undefined): Cue[] {
    const { state } = this.#instance;
    let cue: ReturnType<typeof patchFor>;
    try {
      cue = patchFor(state, entities, globals);
    } catch (cause) {
      if (!(cause instanceof Misfit)) throw cause;
      const message = `the frame for tick ${state.tick + 1} was not recorded: ${cause.message}`;
      throw new TickreelError("invalid-input", message, { cause });
    }
    if (this.#phasesChanged)
      cue.phases = Array.from(this.#logWorld.state.phases.values(), (phase) => ({ ...phase }));
    this.#phasesChanged = false;
    const cues = cue.set.length > 0 || cue.gone.length > 0 || cue.numbers || cue.phases ? [cue] : [];
    this.#playTick(cues);
    this.#logWorld.state.tick = state.tick;
    return cues;
  }

  /** Logs, or begins or ends a phase, at the latest tick. Gives the entries to record. */
  write(work: (world: Pick<World, "log" | "beginPhase" | "endPhase">) => void): Entry[] {
    withWriteGuard(null, null, () => work(this.#logWorld.world));
    const { log } = this.#logWorld.outcome.take();
    this.#phasesChanged ||= log.some(({ by }) => by === "engine");
    return log;
  }

  checksum(): string {
    return checksumOf(this.#instance.state);
  }

  snapshot(): Snapshot {
    return takeSnapshot(this.#instance.state, {});
  }
}
