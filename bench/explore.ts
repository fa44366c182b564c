import { ok } from "node:assert/strict";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { exploreGame } from "../cli/explore/explore-game.ts";
import { PACKAGE_ROOT } from "../cli/package-root.ts";
import { loadOwnGame } from "../cli/sources/own-game.ts";
import { useSource } from "../cli/sources/source.ts";
import type { Cue } from "../room/abi/cue.ts";
import type { LoadedGame } from "../room/abi/simulation.ts";
import { seededOrigin } from "../room/engine/origin.ts";
import { botNames } from "../room/names.ts";
import { verify } from "../room/replay/verify.ts";
import { median, type Row } from "./measure.ts";

/** Each game under `games/`, with the number of bots that its bug needs. `explore` is not told even that. */
const GAMES = { vault: 1, cellar: 1, combo: 1, quest: 1, plates: 2, ledge: 1 };
const SEEDS = [1, 2, 3];
const MAX_SEARCH_TICKS = 150_000;
const TARGET = 0.01;
const TURN_TICKS = 1000;

/** The tick at which bots first break the game, or undefined if they do not within `limit`. */
function botsFailAt(game: LoadedGame, count: number, limit: number): number | undefined {
  const simulation = game.create(seededOrigin(1));
  const players = botNames(count);
  const joins = players.map((player): Cue => ({ tick: 1, type: "join", player, name: player, bot: true }));
  for (let tick = 0; tick < limit; tick += TURN_TICKS) {
    const turn = { toTick: tick + TURN_TICKS, cues: tick === 0 ? joins : [], bots: { players } };
    const [failure] = simulation.play(turn).failures;
    if (failure) return failure.tick;
  }
  return undefined;
}

async function compare(name: string, bots: number, out: string): Promise<Row> {
  const folder = join(PACKAGE_ROOT, "bench", "games", name);
  const searched: number[] = [];
  for (const seed of SEEDS) {
    const explored = await exploreGame({ folder, out, seed, ticks: MAX_SEARCH_TICKS, bots: 0 });
    if (explored.failures.length === 0) {
      const what = `Explore ${name} found NOTHING with seed ${seed}`;
      const [ours, target] = [explored.ticksSearched, { atMost: TARGET }];
      return { what, ours, against: "the limit", baseline: MAX_SEARCH_TICKS, unit: "ticks", target };
    }
    searched.push(explored.ticksSearched);
  }
  await useSource(out, {}, async (source) => ok((await verify(source)).ok));
  const ours = median(searched);
  // Bots play millions of ticks, so they get one run, which ends a little past the target.
  const limit = Math.round((1.1 * ours) / TARGET);
  const failedAt = botsFailAt((await loadOwnGame(folder)).game, bots, limit);
  return {
    what: `Explore ${name}, the median of ${SEEDS.length} finds`,
    ours,
    against: failedAt === undefined ? "bots, which found nothing in" : "bots, which found it in",
    baseline: failedAt ?? limit,
    unit: "ticks",
    target: { atMost: TARGET },
  };
}

export async function* measure(): AsyncGenerator<Row> {
  const folder = await mkdtemp(join(tmpdir(), "tickreel-bench-"));
  try {
    for (const [name, bots] of Object.entries(GAMES))
      yield await compare(name, bots, join(folder, "find.tickreel"));
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
