/* Searches a game's folder for a failure, on every core, and writes what it finds. The command and the MCP tool both call this. */

import type { Branch, Task } from "../../analysis/explore/branch.ts";
import { namedLayout } from "../../analysis/explore/named-layout.ts";
import { type Lead, newLead, openingsOf, sessionLead } from "../../analysis/explore/openings.ts";
import { cuesOf, type SearchOptions, search } from "../../analysis/explore/search.ts";
import { readOptions, seededOrigin } from "../../room/engine/origin.ts";
import { TickreelError } from "../../room/errors.ts";
import { randomName } from "../../room/names.ts";
import { recordHeadless } from "../../room/recording/headless.ts";
import type { RerunOptions } from "../../room/replay/rerun.ts";
import { openAt } from "../../room/replay/start.ts";
import type { Sandbox } from "../../room/sandbox/sandbox.ts";
import { type SavedRecording, saveRecording } from "../files/save-recording.ts";
import { job } from "../pool/jobs/explore.ts";
import { Pool } from "../pool/pool.ts";
import { rememberFolder } from "../sources/game-folder.ts";
import { loadOwnGame } from "../sources/own-game.ts";
import { vocabularyOf } from "./vocabulary.ts";

export interface ExploreOptions extends Pick<SearchOptions, "ticks" | "seed" | "onProgress"> {
  folder: string;
  out: string;
  /** How many players there are at least. With 0, they join as the search runs dry. */
  bots: number;
  /** The session to branch off, and its moment. */
  from?: Omit<RerunOptions, "other">;
  /** The options of a new room. */
  roomOptions?: unknown;
  /** The fields that tell cells apart, in place of those that are derived. */
  cells?: string[];
  /** How many cores to use. The default is all. */
  cores?: number;
}

export interface Explored extends Omit<SavedRecording, "toTick"> {
  session: string;
  file: string;
  seed: number;
  /** The recording's last tick. */
  ticks: number;
  /** How many were played in the search. */
  ticksSearched: number;
  cells: number;
  warnings: string[];
}

function leadOf(sandbox: Sandbox, { from, seed, roomOptions }: ExploreOptions): Promise<Lead> {
  if (from) return sessionLead({ ...from, other: sandbox });
  return newLead(sandbox, seededOrigin(seed, readOptions(sandbox.info.description, roomOptions)));
}

/** Splits a round into tasks, in order, and gives its branches in that order. */
async function playRound(
  pool: Pick<Pool<unknown, Task, Branch[]>, "run" | "concurrency">,
  round: Task,
): Promise<Branch[]> {
  const size = Math.ceil(round.orders.length / pool.concurrency);
  const tasks: Promise<Branch[]>[] = [];
  for (let at = 0; at < round.orders.length; at += size)
    tasks.push(pool.run({ ...round, orders: round.orders.slice(at, at + size) }));
  return (await Promise.all(tasks)).flat();
}

/** Writes the way to the first failure that it finds or, without one, the longest way that led somewhere new. */
export async function exploreGame(options: ExploreOptions): Promise<Explored> {
  const { folder, out: file, seed, from } = options;
  const { build, sandbox } = await loadOwnGame(folder);
  const { description } = build.info;
  const layOut = options.cells && namedLayout(options.cells, description);
  const lead = await leadOf(sandbox, options);
  const { start, warnings } = lead;
  if (options.bots > description.maxPlayers)
    warnings.push(`${options.bots} players join, but a room of this game admits ${description.maxPlayers}.`);
  const openings = await openingsOf(sandbox, lead, options.bots);
  const hints = lead.cues.flatMap((cue) => (cue.type === "input" ? [cue.input] : []));
  const settings = { build, vocabulary: await vocabularyOf(build) };
  const { trail, ...searched } = await Pool.use(
    job,
    settings,
    (pool) =>
      search({
        ...options,
        openings,
        hints,
        layOut,
        hasBot: description.hasBot,
        play: (round) => playRound(pool, round),
      }),
    options.cores,
  );
  if (from && searched.failed && searched.ticks === 0)
    warnings.push(
      "The session fails on this code as it is. To look for another failure, branch off before that tick.",
    );

  const session = randomName();
  const beginning = { session, startedAt: Date.now(), build: build.info, seed: start.seed };
  const segments = recordHeadless(await openAt(sandbox, start), beginning, {
    toTick: trail.toTick,
    cues: cuesOf(trail),
  });
  const reason = from && `explored from session ${from.stream.header.session}`;
  const { toTick, ...saved } = await saveRecording(file, {
    manifest: { game: description.name, session, reason },
    build,
    segments,
  });
  await rememberFolder(build.info, folder);
  if (searched.failed && saved.failures.length === 0) {
    throw new TickreelError(
      "game-fault",
      `a restored world failed at tick ${trail.toTick}, but the same inputs from the start do not. The game keeps state outside its fields; \`tickreel verify\` on ${file} may say where`,
    );
  }
  return {
    session,
    file,
    seed,
    ticks: toTick,
    ...saved,
    ticksSearched: searched.ticks,
    cells: searched.cells,
    warnings,
  };
}
