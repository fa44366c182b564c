import { setTimeout as sleep } from "node:timers/promises";
import type { AnyInput } from "../../client/inputs.ts";
import type { SlowLink } from "./slow-link.ts";

/* Plays and measures a game from outside, in the same way whatever serves it. */

export const FRAME_MS = 1000 / 60;
export const WARM_UP_MS = 3000;
/** A picture is off in speed by more than this share. */
const OFF_SPEED = 0.1;

/** What a game's bot reads. */
export interface BotWorld {
  tick: number;
  globals: Record<string, unknown>;
  all(def: string): Record<string, unknown>[];
}

export type Bot = (world: BotWorld, player: string, random: () => number) => AnyInput[];

export interface Client {
  me: string;
  /** The picture for this instant. */
  draw(): BotWorld;
  send(input: AnyInput): void;
  /** Hears of each state as it arrives, with its globals. */
  onState(listener: (globals: BotWorld["globals"]) => void): void;
  leave(): Promise<unknown>;
}

export function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.floor(share * (values.length - 1))] ?? Number.NaN;
}

/** Calls `draw` 60 times a second, with the time since the start, until it gives true. */
async function animate(draw: (elapsedMs: number) => boolean): Promise<void> {
  const startMs = performance.now();
  while (!draw(performance.now() - startMs))
    await sleep(FRAME_MS + 0.5 - ((performance.now() - startMs) % FRAME_MS));
}

/** One wrestler steps left and right. Gives the time from each key to the first picture that has it. */
export async function pressKeys(client: Client, presses: number): Promise<number[]> {
  const delays: number[] = [];
  let pressed: { atMs: number; x: number } | undefined;
  const drawing = animate(() => {
    const [me] = client.draw().all("wrestler");
    if (pressed && Object(me?.steer).x === pressed.x) {
      delays.push(performance.now() - pressed.atMs);
      pressed = undefined;
    }
    return delays.length >= presses;
  });
  await sleep(WARM_UP_MS);
  for (let x = 0.25; delays.length < presses; await sleep(150 + 100 * Math.random())) {
    if (pressed) continue;
    x = -x;
    pressed = { atMs: performance.now(), x };
    client.send({ type: "steer", x, y: 0 });
  }
  await drawing;
  return delays;
}

export interface Match {
  /** For each picture of a shrinking ring, how long ago the state that it shows arrived. */
  delaysMs: number[];
  /** For each of those, whether the ring shrank at another speed than the game's. */
  offSpeeds: boolean[];
  bytesPerPlayerSecond: number;
}

interface Sighting {
  ms: number;
  ring: number;
}

/** Sumo's ring shrinks evenly through a fight, so its size is a clock in the picture. Each fight's ends are left out. */
function readRing(
  states: Sighting[],
  pictures: Sighting[],
  shrinkPerMs: number,
): Pick<Match, "delaysMs" | "offSpeeds"> {
  const found = { delaysMs: [] as number[], offSpeeds: [] as boolean[] };
  for (const [at, { ms, ring }] of pictures.entries()) {
    const near = states.filter((state) => Math.abs(state.ms - ms) < 400);
    const isShrinking = near.every((state, index) => state.ring < (near[index - 1]?.ring ?? Infinity));
    const index = near.findIndex((state) => state.ring <= ring);
    const [from, to, before] = [near[index - 1], near[index], pictures[at - 1]];
    if (!isShrinking || !from || !to || !before) continue;
    found.delaysMs.push(ms - (from.ms + ((to.ms - from.ms) * (from.ring - ring)) / (from.ring - to.ring)));
    found.offSpeeds.push(Math.abs((before.ring - ring) / (ms - before.ms) / shrinkPerMs - 1) > OFF_SPEED);
  }
  return found;
}

interface MatchOptions {
  link: SlowLink;
  bot: Bot;
  seconds: number;
  /** Of sumo's ring, in a second. */
  shrinkSpeed?: number;
}

/** The game's own bot plays each client, from that client's pictures. */
export async function playMatch(
  clients: Client[],
  { link, bot, seconds, shrinkSpeed = 0 }: MatchOptions,
): Promise<Match> {
  const players = clients.map((client) => ({
    client,
    tick: 0,
    states: [] as Sighting[],
    pictures: [] as Sighting[],
  }));
  for (const { client, states } of players)
    client.onState(({ ring }) => states.push({ ms: performance.now(), ring: Number(ring) }));
  let bytesBefore: number | undefined;
  await animate((elapsedMs) => {
    if (elapsedMs > WARM_UP_MS) bytesBefore ??= link.bytesDown;
    for (const player of players) {
      const { client, pictures } = player;
      const [ms, world] = [performance.now(), client.draw()];
      if (elapsedMs > WARM_UP_MS) pictures.push({ ms, ring: Number(world.globals.ring) });
      if (world.tick !== player.tick)
        for (const input of bot(world, client.me, Math.random)) client.send(input);
      player.tick = world.tick;
    }
    return elapsedMs > WARM_UP_MS + 1000 * seconds;
  });
  const bytesPerPlayerSecond = (link.bytesDown - (bytesBefore ?? 0)) / clients.length / seconds;
  const rings = players.map(({ states, pictures }) => readRing(states, pictures, shrinkSpeed / 1000));
  return {
    delaysMs: rings.flatMap(({ delaysMs }) => delaysMs),
    offSpeeds: rings.flatMap(({ offSpeeds }) => offSpeeds),
    bytesPerPlayerSecond,
  };
}
