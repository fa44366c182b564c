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
  /** Log and phases come after their tick's checksum, so they go to a world of their own until the next patch. */
  readonly #ledger: Instance;
  #phasesChanged = false;

  constructor(description: Description) {
    const runtime = observedRuntime(description);
    const blueprint = blueprintOf(description);
    this.#instance = new Instance(runtime, blueprint, genesisOf(0));
    this.#playTick = ticker(this.#instance);
    this.#ledger = new Instance(runtime, blueprint, genesisOf(0));
    this.#ledger.source = "observe";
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
      cue.phases = Array.from(this.#ledger.state.phases.values(), (phase) => ({ ...phase }));
    this.#phasesChanged = false;
    const cues = cue.set.length > 0 || cue.gone.length > 0 || cue.numbers || cue.phases ? [cue] : [];
    this.#playTick(cues);
    this.#ledger.state.tick = state.tick;
    return cues;
  }

  /** Logs, or begins or ends a phase, at the latest tick. Gives the entries to record. */
  write(work: (world: Pick<World, "log" | "beginPhase" | "endPhase">) => void): Entry[] {
    withWriteGuard(null, null, () => work(this.#ledger.world));
    const { log } = this.#ledger.outcome.take();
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
