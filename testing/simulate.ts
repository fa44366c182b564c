import { loadOwnGame, type OwnGame } from "../cli/sources/own-game.ts";
import type { Cue } from "../room/abi/cue.ts";
import type { Description, TunableValue } from "../room/abi/description.ts";
import { SPECTATOR } from "../room/abi/frame.ts";
import type { Seen } from "../room/abi/history.ts";
import type { FieldValues } from "../room/abi/seed.ts";
import type { AnyGame } from "../room/engine/game.ts";
import { readInput, readRequestFields } from "../room/engine/input.ts";
import { readOptions, seededOrigin } from "../room/engine/origin.ts";
import { showValue } from "../room/engine/values.ts";
import { TickreelError } from "../room/errors.ts";
import { FlightRecorder } from "./flight-recorder.ts";
import { LocalSimulation } from "./local-simulation.ts";
import { pathOf } from "./path.ts";
import type { SimulateOptions, Simulator } from "./types.ts";

function refuse(message: string): never {
  throw new TickreelError("invalid-request", message);
}

function seenAt(tick: number): Seen {
  if (!Number.isFinite(tick)) refuse(`seenTick must be a number, but got ${showValue(tick)}`);
  return { from: Math.floor(tick), to: Math.ceil(tick), blend: tick - Math.floor(tick) };
}

class LocalSimulator<G extends AnyGame> extends LocalSimulation<G> implements Simulator<G> {
  readonly #description: Description;
  readonly #recorder: FlightRecorder | undefined;
  /** Who will be present in the next tick, and whether each is a bot. */
  readonly #players = new Map<string, boolean>();
  /** The saved data of players who have not joined yet. Once they have, the world carries it. */
  readonly #stored = new Map<string, FieldValues>();
  #cues: Cue[] = [];
  #keyframeTick = 0;

  constructor(
    { build, game }: OwnGame,
    { seed = 1, options, saved = {}, sink, keepSeconds = Infinity }: SimulateOptions<G>,
  ) {
    if (!Number.isSafeInteger(seed)) refuse(`seed must be a whole number, but got ${showValue(seed)}`);
    const { description } = build.info;
    const origin = seededOrigin(seed, readOptions(description, options));
    super(game.create(origin));
    this.#description = description;
    for (const [player, values] of Object.entries(saved)) {
      this.#stored.set(player, readRequestFields(description.saved, values, `saved.${player}`));
    }
    this.#recorder = sink && new FlightRecorder(this.simulation, build, origin, sink, keepSeconds);
    this.#play(0, []);
  }

  join(player: string, { name = player, bot = false }: { name?: string; bot?: boolean } = {}): void {
    if (typeof player !== "string" || player === "" || player === SPECTATOR)
      refuse(`a player is a string id, but got ${showValue(player)}`);
    if (this.#players.has(player)) refuse(`player ${player} has already joined`);
    if (bot && !this.#description.hasBot) refuse(`${this.#description.name} has no bot`);
    this.#players.set(player, bot);
    const saved = this.#stored.get(player);
    this.#stored.delete(player);
    this.#cues.push({
      tick: this.tick + 1,
      type: "join",
      player,
      name: String(name),
      ...(bot && { bot }),
      ...(saved && { saved }),
    });
  }

  leave(player: string): void {
    this.#requireJoined(player);
    this.#players.delete(player);
    this.#cues.push({ tick: this.tick + 1, type: "leave", player });
  }

  input(player: string, input: unknown, { seenTick }: { seenTick?: number } = {}): void {
    this.#requireJoined(player);
    this.#cues.push({
      tick: this.tick + 1,
      type: "input",
      player,
      input: readInput(this.#description, input),
      ...(seenTick !== undefined && { seen: seenAt(seenTick) }),
    });
  }

  tune(name: string, value: TunableValue): void {
    const { tunables } = this.#description;
    if (!Object.hasOwn(tunables, name)) {
      refuse(
        `there is no tunable ${showValue(name)}; the game has ${Object.keys(tunables).join(", ") || "none"}`,
      );
    }
    if (typeof value !== typeof tunables[name])
      refuse(`${name} is a ${typeof tunables[name]}, but got ${showValue(value)}`);
    this.#cues.push({ tick: this.tick + 1, type: "tune", name, value });
  }

  sleep(seconds: number): void {
    if (!Number.isFinite(seconds) || seconds < 0)
      refuse(`sleep takes seconds, but got ${showValue(seconds)}`);
    this.#cues.push({ tick: this.tick + 1, type: "wake", seconds });
  }

  step(ticks = 1): void {
    if (!Number.isSafeInteger(ticks) || ticks < 0)
      refuse(`step takes a whole number of ticks, but got ${showValue(ticks)}`);
    const toTick = this.tick + ticks;
    // Short strides keep what one call hands over small.
    const stride = Math.ceil(this.#description.tickRate);
    while (this.tick < toTick && !this.ended) {
      this.#play(Math.min(toTick, this.#recorder?.dueTick ?? this.tick + stride), this.#cues.splice(0));
    }
    if (this.ended) this.#cues = [];
  }

  async save(reason: string): Promise<{ session: string }> {
    if (!this.#recorder)
      refuse('there is nowhere to save; pass a sink to simulate, such as fileSink("bug.tickreel")');
    const session = this.#recorder.save(String(reason));
    await this.flush();
    return { session };
  }

  async flush(): Promise<void> {
    await this.#recorder?.flush();
  }

  #play(toTick: number, cues: Cue[]): void {
    const players = [...this.#players].flatMap(([player, bot]) => (bot ? [player] : []));
    const played = this.simulation.play({ toTick, cues, bots: { players }, tryVisible: true });
    this.take(played);
    if (this.#recorder) this.#recorder.add(played);
    else this.#tryKeyframe();
  }

  /** With nothing to record, keyframes are still taken, to meet the faults that a room would. */
  #tryKeyframe(): void {
    const { keyframeSeconds, tickRate } = this.#description;
    if (this.ended || this.tick < this.#keyframeTick + keyframeSeconds * tickRate) return;
    this.#keyframeTick = this.tick;
    this.simulation.keyframe();
  }

  #requireJoined(player: string): void {
    if (this.#players.has(player)) return;
    throw new TickreelError("invalid-input", `player ${showValue(player)} has not joined; call join first`);
  }
}

/** Builds the game in a folder, and starts it at tick 0. Pass `typeof game` for its types. */
export async function simulate<G extends AnyGame = AnyGame>(
  folder: string | URL,
  options: SimulateOptions<NoInfer<G>> = {},
): Promise<Simulator<G>> {
  // A deadline starts a thread for each call, which costs many times what a tick does. The build still guards its loops.
  return new LocalSimulator<G>(await loadOwnGame(pathOf(folder), Infinity), options);
}
