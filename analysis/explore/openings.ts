/* Where a search begins: in a new world, or at moments of a session. */

import type { Cue } from "../../room/abi/cue.ts";
import type { Origin } from "../../room/abi/seed.ts";
import { botNames } from "../../room/names.ts";
import { coverageOf, readSegments, stretchAt } from "../../room/recording/stream.ts";
import { type RerunOptions, rerunInMemory } from "../../room/replay/rerun.ts";
import { runScript } from "../../room/replay/run.ts";
import { openAt, type Start, startAt } from "../../room/replay/start.ts";
import type { Sandbox } from "../../room/sandbox/sandbox.ts";
import type { Stored, Trail } from "./archive.ts";

/** Unless their number is given, players join one by one up to this many, as the search runs dry. */
const MAX_ADDED_PLAYERS = 4;
/** Unless its moment is given, a session is also branched off this many seconds before its last. */
const SECONDS_BACK = [2, 10, 60];

/** The play that comes before a search. */
export interface Lead {
  start: Start;
  cues: Cue[];
  /** The ticks to branch off at, the most promising first. */
  moments: number[];
  warnings: string[];
}

/** A world to search from. */
export interface Opening extends Stored {
  /** Something failed on the way there, so there is no need to search. */
  failed: boolean;
}

/** No play at all. */
export async function newLead(sandbox: Sandbox, seed: Origin): Promise<Lead> {
  const simulation = await sandbox.create(seed);
  const keyframe = await simulation.snapshot().finally(simulation.close);
  return { start: { keyframe, seed }, cues: [], moments: [0], warnings: [] };
}

/** A session's inputs on the code that is searched, up to `tick` or else to the last moment before everyone left. */
export async function sessionLead(options: RerunOptions): Promise<Lead> {
  const { tick = coverageOf(options.stream).stretches.at(-1)?.fromTick } = options;
  const { stream, warnings } = await rerunInMemory({ ...options, tick });
  const stretch = stretchAt(coverageOf(stream), tick ?? 0, stream.header.session);
  const start = await startAt(stream, stretch);
  const cues: Cue[] = [];
  let lastTick = stretch.toTick;
  for await (const segment of readSegments(stream)) {
    for (const cue of segment.cues) cues.push(cue);
    const end = segment.log.find(({ by, kind }) => by === "engine" && kind === "end");
    if (end && segment.failures.length === 0) lastTick = Math.max(stretch.fromTick, end.tick - 1);
  }
  if (options.tick !== undefined)
    return { start, cues, moments: [Math.min(options.tick, lastTick)], warnings };
  const afterPlay = cues.slice(cues.findLastIndex(({ type }) => type === "input" || type === "join") + 1);
  const last = Math.min(lastTick, (afterPlay.find(({ type }) => type === "leave")?.tick ?? Infinity) - 1);
  const earlier = SECONDS_BACK.map((seconds) => last - Math.ceil(seconds * stream.header.tickRate));
  const moments = [last, ...earlier, stretch.fromTick].map((moment) => Math.max(moment, stretch.fromTick));
  return { start, cues, moments: [...new Set(moments)], warnings };
}

/** Joins at a tick, for bots that bring these players up to `count`. */
function joinsUpTo(count: number, present: string[], tick: number): Cue[] {
  const names = botNames(count);
  const joining = names
    .filter((name) => !present.includes(name))
    .slice(0, Math.max(0, count - present.length));
  return joining.map((player) => ({ tick, type: "join", player, name: player, bot: true }));
}

/** The world at a moment of the lead, with at least this many players. Those who are missing join in one more tick. */
async function openingAt(
  sandbox: Sandbox,
  { start, cues }: Lead,
  moment: number,
  players: number,
): Promise<Opening> {
  const simulation = await openAt(sandbox, start);
  try {
    let trail: Trail = { toTick: moment, cues };
    const { failures } = await runScript(simulation, { toTick: moment, cues });
    const present = (await simulation.snapshot()).players.map(({ id }) => id);
    const joins = joinsUpTo(players, present, moment + 1);
    if (joins.length > 0 && failures.length === 0) {
      trail = { toTick: moment + 1, cues: joins, before: trail };
      failures.push(...(await runScript(simulation, { toTick: trail.toTick, cues: joins })).failures);
    }
    const toTick = failures[0]?.tick ?? trail.toTick;
    return {
      snapshot: await simulation.snapshot(),
      trail: { ...trail, toTick },
      failed: failures.length > 0,
    };
  } finally {
    await simulation.close();
  }
}

/** The worlds to search from, in order. */
export async function openingsOf(
  sandbox: Sandbox,
  lead: Lead,
  players: number,
): Promise<[Opening, ...Opening[]]> {
  const [moment = 0, ...earlier] = lead.moments;
  const first = await openingAt(sandbox, lead, moment, Math.max(1, players));
  const most = players > 0 ? 0 : Math.min(MAX_ADDED_PLAYERS, sandbox.info.description.maxPlayers);
  const others: Opening[] = [];
  for (const tick of earlier) others.push(await openingAt(sandbox, lead, tick, Math.max(1, players)));
  for (let count = first.snapshot.players.length + 1; count <= most; count++)
    others.push(await openingAt(sandbox, lead, moment, count));
  return [first, ...others];
}
