import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PACKAGE_ROOT } from "../cli/package-root.ts";
import { Platform } from "../cli/platform/client.ts";
import { startPlatform } from "../cli/platform/start.ts";
import { loadOwnGame, type OwnGame } from "../cli/sources/own-game.ts";
import sumoGame from "../games/sumo/game.ts";
import type { Description } from "../room/abi/description.ts";
import { KB } from "../room/limits.ts";
import { randomName } from "../room/names.ts";
import type { Row } from "./measure.ts";
import { startColyseusSumo } from "./netcode/colyseus.ts";
import { type Bot, FRAME_MS, type Match, percentile, playMatch, pressKeys } from "./netcode/play.ts";
import { slowLinkTo } from "./netcode/slow-link.ts";
import { joinTickreel, review } from "./netcode/tickreel.ts";

const PRESSES = 100;
const SUMO_SECONDS = 90;
const SHORT_SECONDS = 30;

const mean = (values: number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;
const percent = (flags: boolean[]): number => 100 * mean(flags.map(Number));
const four = <T>(make: () => Promise<T>): Promise<T[]> => Promise.all([make(), make(), make(), make()]);

// It reads nothing of a world that a picture lacks.
const sumoBot = sumoGame.bot as unknown as Bot;

/** It chases the ball, and thinks five times a second. */
const kickoffBot: Bot = (world, player) => {
  const from = Object(world.all("car").find(({ owner }) => owner === player)?.pos);
  const to = Object(world.all("ball")[0]?.pos);
  const angle = Math.atan2(to.y - from.y, to.x - from.x) || 0;
  return world.tick % 12 === 0 ? [{ type: "drive", x: Math.cos(angle), y: Math.sin(angle) }] : [];
};

function limit(baseline: number, unit: Row["unit"], against = "the limit"): Omit<Row, "what" | "ours"> {
  return { against, baseline, unit, target: { atMost: 1 } };
}

async function playColyseus(description: Description, float: "float64" | "number", presses: number) {
  const server = await startColyseusSumo(description, float);
  try {
    const alone = await server.join();
    const keysMs = presses > 0 ? await pressKeys(alone, presses) : [];
    await alone.leave();
    const clients = await four(server.join);
    const shrinkSpeed = Number(description.tunables.shrinkSpeed);
    const seconds = presses > 0 ? SUMO_SECONDS : SHORT_SECONDS;
    const match: Match = await playMatch(clients, { link: server.link, bot: sumoBot, seconds, shrinkSpeed });
    await Promise.all(clients.map((client) => client.leave()));
    return { keysMs, ...match };
  } finally {
    server.close();
  }
}

async function playTickreel(sumo: OwnGame, kickoff: OwnGame) {
  const state = await mkdtemp(join(tmpdir(), "tickreel-bench-"));
  const { url, token, close } = await startPlatform({ state });
  const [platform, link] = [new Platform({ url, token }), await slowLinkTo(url)];
  const play = async (game: OwnGame, bot: Bot, seconds: number) => {
    const [{ name, tunables }, room] = [game.build.info.description, randomName()];
    const clients = await four(() => joinTickreel(link.url, name, room));
    const match = await playMatch(clients, { link, bot, seconds, shrinkSpeed: Number(tunables.shrinkSpeed) });
    return { ...match, ...(await review(platform, game, clients)) };
  };
  try {
    for (const { build } of [sumo, kickoff]) await platform.publish(build);
    const client = await joinTickreel(link.url, "sumo", randomName());
    const keysMs = await pressKeys(client, PRESSES);
    const alone = { keysMs, ...(await review(platform, sumo, [client])) };
    return {
      alone,
      bout: await play(sumo, sumoBot, SUMO_SECONDS),
      cars: await play(kickoff, kickoffBot, SHORT_SECONDS),
    };
  } finally {
    link.close();
    await close();
    await rm(state, { recursive: true, force: true });
  }
}

export async function* measure(): AsyncGenerator<Row> {
  const sumo = await loadOwnGame(join(PACKAGE_ROOT, "games/sumo"));
  const { description } = sumo.build.info;
  const { alone, bout, cars } = await playTickreel(
    sumo,
    await loadOwnGame(join(PACKAGE_ROOT, "games/kickoff")),
  );
  const hashes = [alone, bout, cars].flatMap((session) => session.hashes);
  const key = { what: "From a key to the picture, 95th percentile", ours: percentile(alone.keysMs, 0.95) };
  const delay = { what: "Interpolation delay", ours: mean(bout.delaysMs) };
  const speed = { what: "Pictures over 10% off in speed", ours: percent(bout.offSpeeds) };
  const bytes = { what: "Sent to a player of sumo in a second", ours: bout.bytesPerPlayerSecond };
  yield { ...key, ...limit(1000 / description.tickRate + FRAME_MS, "ms", "a tick and a frame") };
  yield {
    what: "Corrections when alone",
    ours: alone.corrections,
    against: "keys pressed",
    baseline: PRESSES,
    unit: "times",
    target: { atMost: 0 },
  };
  yield {
    what: "Four-player sumo, frames corrected by over 0.1",
    ours: 100 * bout.correctedShare,
    ...limit(5, "%"),
  };
  yield {
    what: "Late inputs, after the first 3 s",
    ours: percent([...alone.lates, ...bout.lates]),
    ...limit(2, "%"),
  };
  yield { ...delay, ...limit(60, "ms") };
  yield { ...speed, ...limit(1, "%") };
  yield { what: "A rollback in sumo", ours: bout.rollbackMs, ...limit(0.3, "ms") };
  yield { what: "A rollback in kickoff", ours: cars.rollbackMs, ...limit(2, "ms") };
  yield {
    what: "A player-minute of the seen track, as stored",
    ours: bout.trackStored,
    ...limit(6 * KB, "bytes"),
  };
  yield {
    what: "The same in kickoff, at 60 ticks a second",
    ours: cars.trackStored,
    ...limit(6 * KB, "bytes"),
  };
  yield {
    what: "Sumo's, as text before compression",
    ours: bout.trackText,
    against: "as stored",
    baseline: bout.trackStored,
    unit: "bytes",
  };
  yield {
    what: "Hashes that match",
    ours: hashes.filter(Boolean).length,
    against: "all of them",
    baseline: hashes.length,
    unit: "times",
    target: { atLeast: 1 },
  };

  const theirs = await playColyseus(description, "float64", PRESSES);
  const against = "Colyseus 0.18";
  yield { ...key, against, baseline: percentile(theirs.keysMs, 0.95), unit: "ms" };
  yield { ...delay, against, baseline: mean(theirs.delaysMs), unit: "ms" };
  yield { ...speed, against, baseline: percent(theirs.offSpeeds), unit: "%" };
  yield { ...bytes, ...limit(theirs.bytesPerPlayerSecond, "bytes", against) };
  const rounded = await playColyseus(description, "number", 0);
  yield {
    ...bytes,
    against: `${against}, rounding to float32`,
    baseline: rounded.bytesPerPlayerSecond,
    unit: "bytes",
  };
}
