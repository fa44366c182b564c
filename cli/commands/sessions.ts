import type { Command } from "commander";
import { shortHash } from "../../room/names.ts";
import { momentSchema } from "../../room/protocol/query.ts";
import {
  DEFAULT_PAGE_SIZE,
  MAX_PAGE_SIZE,
  type SessionFilters,
  type SessionItem,
  type SessionPage,
} from "../../room/protocol/session.ts";
import { formatBytes, formatDuration } from "../../room/units.ts";
import { usePlatform } from "../platform/connect.ts";
import { printColumns } from "../terminal/columns.ts";
import {
  integer,
  type JsonOption,
  type PlatformOptions,
  parsedBy,
  parseName,
  withExamples,
  withJson,
  withPlatform,
} from "../terminal/options.ts";
import { print, printJson } from "../terminal/output.ts";

const HEADINGS = ["ID", "GAME", "STARTED", "LENGTH", "PLAYERS", "INPUTS", "SIZE", "BUILD", "NOTES"];

function rowOf(session: SessionItem): (string | number)[] {
  const notes = [
    session.live && "live",
    !session.live && !session.complete && "incomplete",
    !session.watchable && "not watchable yet",
    session.kept && "kept",
    ...new Set(session.flags.map(({ kind }) => kind)),
  ];
  return [
    session.id,
    session.game,
    // Sweden writes dates as ISO does, and this way they are in local time.
    new Date(session.startedAt).toLocaleString("sv-SE", { dateStyle: "short", timeStyle: "short" }),
    formatDuration(session.durationMs / 1000),
    session.players.length,
    session.inputs,
    formatBytes(session.bytes),
    shortHash(session.build),
    notes.filter(Boolean).join(", "),
  ];
}

async function list({
  url,
  state,
  json,
  ...query
}: SessionFilters & PlatformOptions & JsonOption): Promise<void> {
  const page = await usePlatform({ url, state }, (platform) =>
    platform.json<SessionPage>("GET", "/sessions", { query }),
  );
  if (json) return printJson(page);
  if (page.sessions.length > 0) printColumns([HEADINGS, ...page.sessions.map(rowOf)]);
  else if (Object.keys(query).length > 0) print("No session matches.");
  else print("No sessions yet. Run `tickreel dev` and play, or import a recording.");
  if (page.cursor) print("", `There are more: add --cursor ${page.cursor}`);
}

export function register(program: Command): void {
  const command = program
    .command("sessions")
    .description("List sessions, newest first")
    .option("--game <slug>", "only this game's", parseName)
    .option("--room <name>", "only this room's")
    .option("--player <player>", "only those with this player, by id or part of a name")
    .option("--build <hash>", "only those of the build whose hash starts so")
    .option("--flagged", "only those with a fault, a broken invariant, a view's error or a report")
    .option("--kept", "only those that are kept")
    .option("--event <kind>", "only those that logged this kind of entry")
    .option(
      "--since <when>",
      "started at or after an ISO date, or an age such as 12h or 7d",
      parsedBy(momentSchema({ edge: "since", local: true })),
    )
    .option(
      "--until <when>",
      "started at or before; a date includes its whole day",
      parsedBy(momentSchema({ edge: "until", local: true })),
    )
    .option(
      "--limit <count>",
      `sessions in a page (default: ${DEFAULT_PAGE_SIZE}, at most ${MAX_PAGE_SIZE})`,
      integer(1),
    )
    .option("--cursor <cursor>", "go on from an earlier page");
  withExamples(withJson(withPlatform(command)), "sessions --game sumo --flagged --since 7d").action(list);
}
