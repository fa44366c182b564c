import type { Cue } from "../abi/cue.ts";
import type { Description } from "../abi/description.ts";
import type { Frame } from "../abi/frame.ts";
import type { PredictorFactory } from "../abi/predictor.ts";
import { publicDescription } from "../abi/public-description.ts";
import type { Simulation } from "../abi/simulation.ts";
import { TickreelError } from "../errors.ts";
import { parseExact } from "../exact-json.ts";
import { Blame, type CorrectionCause } from "./blame.ts";
import { type AimedInput, type Composed, Compositor } from "./compositor.ts";
import type { Correction } from "./corrections.ts";
import { type Clocks, hashPicture, type Picture, STEPS_PER_MS } from "./picture.ts";
import type { TrackStep } from "./track.ts";

/** A track's step, with its input's value filled in. */
export type RebuildStep = Exclude<TrackStep, { type: "input" | "lost" }> | ({ type: "input" } & AimedInput);

/** What a rebuild is to give. */
export interface RebuildWants {
  /** Lists `corrections` and `notices`. It traces every tick, which is slow. */
  explain?: boolean;
  /** Pictures of earlier ticks come without their `picture`, and only if something was found in them. */
  picturesFrom?: number;
}

/** The next steps of one take. */
export interface RebuildBatch extends RebuildWants {
  player: string;
  steps: RebuildStep[];
  /** Those of the ticks that its frames move through. */
  cues: Cue[];
}

export interface ExplainedCorrection extends Correction {
  cause: CorrectionCause;
}

/** One picture again, and what was found while making it. */
export interface RebuiltPicture extends Omit<Composed, "picture" | "corrections"> {
  type: "picture";
  /** On the client's own clock. */
  timeMs: number;
  picture?: Picture;
  corrections: ExplainedCorrection[];
}

export type Rebuilt =
  | RebuiltPicture
  /** An input left, aimed by the picture that is `age` before the last. */
  | ({ type: "input" } & AimedInput)
  /** The verdict on the last picture. `tick` is of the newest frame that it was made from. */
  | { type: "hash"; tick: number; matches: boolean };

/** Draws a take's pictures again, beside the simulation that supplies its frames. It runs where the build does. */
export class Rebuilder {
  readonly #simulation: Simulation;
  readonly #player: string;
  readonly #compositor: Compositor;
  readonly #blame: Blame | undefined;
  /** Of the last frame. */
  #tick: number | undefined;
  #last: Picture | undefined;

  /** The simulation must stand at the take's first frame. */
  constructor(
    simulation: Simulation,
    description: Description,
    predictors: PredictorFactory | undefined,
    { player, explain = false }: RebuildBatch,
  ) {
    if (description.predict && !predictors)
      throw new TickreelError("invalid-build", "the game declares predict, but its predictor is not here");
    const predictor = predictors?.({ player, explain });
    this.#simulation = simulation;
    this.#player = player;
    this.#compositor = new Compositor({
      description: publicDescription(description),
      player,
      predictor,
      findsCorrections: explain,
    });
    this.#blame = explain && predictor ? new Blame(description, player, predictor) : undefined;
  }

  take({ steps, cues, picturesFrom = 0 }: RebuildBatch): Rebuilt[] {
    const rebuilt: Rebuilt[] = [];
    for (const step of steps) {
      if (step.type === "frame") this.#receive(step, cues);
      else if (step.type === "picture") rebuilt.push(...this.#compose(step, picturesFrom));
      else if (step.type === "input") {
        this.#compositor.send(step);
        this.#blame?.noteInput(step.seq, step.tick);
        if ((this.#last?.tick ?? 0) >= picturesFrom) rebuilt.push(step);
      } else if (this.#last)
        rebuilt.push({
          type: "hash",
          tick: this.#last.frameTick,
          matches: hashPicture(this.#last) === step.hash,
        });
    }
    return rebuilt;
  }

  #receive({ tick, ack }: Pick<Frame, "tick" | "ack">, cues: Cue[]): void {
    const whole = this.#tick === undefined;
    for (let next = (this.#tick ?? tick) + 1; next <= tick; next++) {
      const due = cues.filter((cue) => cue.tick === next);
      if (this.#blame) this.#blame.noteTick(next, this.#simulation.trace(due, { brief: true }).stages);
      else this.#simulation.run({ toTick: next, cues: due });
    }
    this.#tick = tick;
    this.#blame?.noteAck(ack ?? -1);
    const [text] = this.#simulation.visibleTo([{ player: this.#player, ack, whole }]);
    // The engine wrote it, as JSON.
    this.#compositor.receive(parseExact(String(text)) as Frame);
  }

  #compose(clocks: Clocks, picturesFrom: number): RebuiltPicture[] {
    const { picture, ...found } = this.#compositor.compose(clocks);
    const fromTick = this.#last?.frameTick ?? 0;
    this.#last = picture;
    for (const notice of found.notices) this.#blame?.noteNotice(notice);
    const corrections = found.corrections.map((correction) => ({
      ...correction,
      cause: this.#blame?.causeOf(correction, fromTick) ?? "unknown",
    }));
    const isWanted = picture.tick >= picturesFrom;
    if (!isWanted && corrections.length + found.notices.length === 0 && !found.failure) return [];
    const timeMs = clocks.time / STEPS_PER_MS;
    return [{ type: "picture", timeMs, ...found, corrections, ...(isWanted && { picture }) }];
  }
}
