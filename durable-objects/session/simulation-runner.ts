import type { EncodedFrame, Viewer } from "../../room/abi/frame.ts";
import type { Played, Turn } from "../../room/abi/simulation.ts";
import { requireStorable } from "../../room/engine/keyframe-size.ts";
import { schemaChanges } from "../../room/engine/schema.ts";
import { messageOf, TickreelError } from "../../room/errors.ts";
import { resultIn } from "../../room/protocol/segment-facts.ts";
import type { Ending } from "../../room/protocol/socket.ts";
import { streamOf } from "../../room/recording/stream.ts";
import { Playback } from "../../room/replay/playback.ts";
import type { RemoteSimulation } from "../../room/sandbox/sandbox.ts";
import type { RoomHost, RoomSandbox } from "../host.ts";
import { isSubrequestLimit } from "../subrequest-limit.ts";
import { backoffMs } from "../timing.ts";
import { type OpenWorld, openWorld } from "./open-world.ts";
import type { SessionWriter } from "./session-writer.ts";

/** A sandbox that is lost this often in a row is being brought down by the game, such as for its memory. */
const MAX_LOSSES = 5;
const HEALTHY = { failures: 0, losses: 0, retryAt: 0 };

/** How the game ended the session in these ticks, if it did. */
export function endingOf({ ended, log }: Played): Ending | null {
  return ended === "end" ? { reason: ended, result: resultIn(log) } : ended && { reason: ended };
}

/** Runs one session's simulation in its sandbox: steps it into the writer, and rebuilds it from there when it is lost. */
export class SimulationRunner {
  readonly #host: Pick<RoomHost, "clock" | "warn">;
  readonly #writer: SessionWriter;
  readonly #sandbox: RoomSandbox;
  #simulation: RemoteSimulation | undefined;
  /** The sandbox's failures in a row, and when to try it again. */
  #backoff = HEALTHY;
  /** The simulation was put away on purpose, at a keyframe, so that loading it is no recovery. */
  #isSuspended: boolean;

  /** Without a simulation, the first use rebuilds one. */
  constructor(
    host: Pick<RoomHost, "clock" | "warn">,
    writer: SessionWriter,
    world: Pick<OpenWorld, "sandbox"> & Partial<OpenWorld> & { isSuspended?: boolean },
  ) {
    this.#host = host;
    this.#writer = writer;
    this.#sandbox = world.sandbox;
    this.#simulation = world.simulation;
    this.#isSuspended = world.isSuspended ?? false;
  }

  /** Whether the simulation is there to use, with no rebuild. */
  get loaded(): boolean {
    return this.#simulation !== undefined;
  }

  /** Whether the sandbox has failed since it last worked. */
  get failing(): boolean {
    return this.#backoff.failures > 0;
  }

  /** Whether it is too soon after a failure to try the sandbox again. */
  get backingOff(): boolean {
    return this.#host.clock.now() < this.#backoff.retryAt;
  }

  runs(simulation: RemoteSimulation): boolean {
    return this.#simulation === simulation;
  }

  /** Plays and records up to this many ticks, with the bot driving those players. */
  async play(ticks: number, botDriven: string[], turn: Pick<Turn, "cues" | "viewers">): Promise<Played> {
    const simulation = await this.#load();
    const toTick = Math.min(this.#writer.tick + ticks, this.#writer.dueTick);
    const played = await simulation.play({
      ...turn,
      toTick,
      bots: { players: botDriven, disableOnFault: true },
    });
    this.#isSuspended = false;
    this.#writer.add(played);
    this.resetBackoff();
    return played;
  }

  /** A frame for each viewer, without a tick. */
  async frames(viewers: Viewer[]): Promise<EncodedFrame[]> {
    return (await this.#load()).visibleTo(viewers);
  }

  /** Lets the writer close its segment, and renews the sandbox's CPU budget if it does. */
  async closeSegmentIfDue(): Promise<void> {
    if (await this.#writer.closeIfDue(this.#simulation)) this.#sandbox.reopen();
  }

  /** Records a keyframe to wake from. Gives false for a world too large for one, whose next tick is a fault. */
  async suspend(): Promise<boolean> {
    const keyframe = await (await this.#load()).keyframe();
    if (!keyframe) return false;
    this.#writer.suspend(keyframe);
    this.#isSuspended = true;
    return true;
  }

  /** A copy of the world as it stands, for a session that continues this one. */
  async copyWorld(into = this.#sandbox): Promise<OpenWorld> {
    return openWorld(into, await (await this.#load()).snapshot());
  }

  /** A copy of the world on another build, or why that build cannot take it. */
  async migrateWorld(into: RoomSandbox, mayRetry = true): Promise<OpenWorld | string> {
    const breaking = schemaChanges(this.#writer.description, into.info.description).filter(
      ({ breaking }) => breaking,
    );
    if (breaking.length > 0) return breaking.map(({ message }) => message).join(", ");
    try {
      return await this.copyWorld(into);
    } catch (error) {
      const code = error instanceof TickreelError ? error.code : undefined;
      if (code === "game-fault" || code === "schema-mismatch") return messageOf(error);
      if (code !== "simulation-lost" || !mayRetry) throw error;
      this.release();
      return this.migrateWorld(into, false);
    }
  }

  /** The world's checksum, if it can be had. A last segment is better stored without one than not at all. */
  async checksum(): Promise<string | undefined> {
    return this.#simulation?.checksum().catch(() => undefined);
  }

  /** Drops the simulation after a call failed, and says whether the game is to blame. If not, a rebuild follows. */
  handleError(error: unknown): "fatal" | "retry" {
    const code = error instanceof TickreelError && !isSubrequestLimit(error) ? error.code : "internal";
    const { failures, losses } = this.#backoff;
    this.release();
    this.#backoff = {
      failures: failures + 1,
      losses: losses + Number(code === "simulation-lost"),
      retryAt: this.#host.clock.now() + (failures === 0 ? 0 : backoffMs(failures)),
    };
    if (code === "game-stuck" || code === "game-fault" || this.#backoff.losses >= MAX_LOSSES) return "fatal";
    if (code !== "simulation-lost") this.#host.warn("the room's sandbox failed", error);
    return "retry";
  }

  resetBackoff(): void {
    this.#backoff = HEALTHY;
  }

  /** Frees the simulation in its sandbox. */
  release(): void {
    void this.#simulation?.close();
    this.#simulation = undefined;
  }

  /** The simulation, replayed from the newest keyframe if it was lost. */
  async #load(): Promise<RemoteSimulation> {
    if (this.#simulation) return this.#simulation;
    const writer = this.#writer;
    const playback = new Playback(
      streamOf(writer.address.game, writer.segmentsSinceKeyframe()),
      this.#sandbox,
    );
    try {
      await playback.seek(writer.tick);
      const keyframe = requireStorable(await playback.simulation.snapshot());
      if (keyframe.ended) {
        const message = `the game ended at tick ${keyframe.tick} when it was restored, as it had not in play`;
        throw new TickreelError("game-fault", `${message}; "tickreel verify ${writer.id}" says why`);
      }
      const exact = playback.fidelity.divergences.length === 0;
      if (!(exact && this.#isSuspended)) writer.addRebuild(keyframe, exact);
    } catch (error) {
      await playback.close();
      throw error;
    }
    this.#simulation = playback.simulation;
    return this.#simulation;
  }
}
