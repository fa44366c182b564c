import { Argument, type Command } from "commander";
import { TickreelError } from "../../room/errors.ts";
import { readSpelledNumber } from "../../room/exact-json.ts";
import { buildViewSchema, type GameItem } from "../../room/protocol/game.ts";
import type { RoomListing } from "../../room/protocol/lobby.ts";
import {
  type Control,
  controlSchema,
  type RoomStatus,
  roomNameSchema,
  SPEEDS,
} from "../../room/protocol/socket.ts";
import { formatDuration } from "../../room/units.ts";
import { type Platform, route } from "../platform/client.ts";
import { usePlatform } from "../platform/connect.ts";
import { printColumns } from "../terminal/columns.ts";
import {
  type JsonOption,
  type PlatformOptions,
  parsedBy,
  parseName,
  withExamples,
  withJson,
  withPlatform,
} from "../terminal/options.ts";
import { print, printJson } from "../terminal/output.ts";

interface Options extends PlatformOptions, JsonOption {
  game?: string;
  room?: string;
}

/** What each action takes after its name. */
const ARGUMENTS: Record<Control["action"] | "status", string[]> = {
  status: [],
  pause: [],
  resume: [],
  step: [],
  speed: [`<${SPEEDS.join("|")}>`],
  restart: [],
  stop: [],
  tune: ["<name>", "<value>"],
  autoplay: ["<player>", "<on|off>"],
  arm: ["<player>", "<on|off>"],
  "add-bot": [],
  "remove-bot": ["<player>"],
};

type Action = keyof typeof ARGUMENTS;

/** The control that the words spell, if they spell one. A tunable's value is still text. */
function controlOf(action: Action, [first, second]: string[]): Control | undefined {
  const on = { on: true, off: false }[second ?? ""];
  const value = action === "speed" ? Number(first) : second;
  return controlSchema.safeParse({ action, name: first, player: first, value, on }).data;
}

/** The room that was named, or the only live one that fits what was named. */
async function findRoom(
  platform: Platform,
  { game, room }: Options,
): Promise<{ game: string; room: string }> {
  if (game && room) return { game, room };
  const games = game ? [{ game }] : (await platform.json<{ games: GameItem[] }>("GET", "/games")).games;
  const lists = await Promise.all(
    games.map(async ({ game }) => {
      const { rooms } = await platform.json<{ rooms: RoomListing[] }>("GET", route`/games/${game}/rooms`);
      return rooms.map(({ room }) => ({ game, room }));
    }),
  );
  const [only, ...others] = lists.flat().filter((live) => live.room === (room ?? live.room));
  if (!only)
    throw new TickreelError(
      "not-found",
      `no room${room ? ` called ${room}` : ""} is live; join a game first, or give --url if the server is not \`tickreel dev\``,
    );
  if (others.length === 0) return only;
  const choices = [only, ...others].map((live) => `\n  --game ${live.game} --room ${live.room}`);
  throw new TickreelError("invalid-request", `several rooms are live; name one:${choices.join("")}`);
}

/** Text as the type that the tunable was declared with. What does not fit is left for the room to refuse. */
async function readTunable(platform: Platform, path: string, name: string, text: string): Promise<unknown> {
  const { build } = await platform.json<RoomStatus>("GET", path);
  const { description } = buildViewSchema.parse(await platform.json("GET", route`/builds/${build}/view`));
  const type = typeof description.tunables[name];
  if (type === "boolean" && /^(true|false)$/.test(text)) return text === "true";
  if (type !== "number" || text.trim() === "") return text;
  return readSpelledNumber(text) ?? (Number.isNaN(Number(text)) ? text : Number(text));
}

function printStatus(
  name: string,
  { session, tick, time, paused, asleep, speed, ended, failure, players, autoplay }: RoomStatus,
): void {
  const clock = ended ? "ended" : asleep ? "asleep" : `${paused ? "paused" : "running"} at ${speed}×`;
  print(`${name}: session ${session}, tick ${tick} (${formatDuration(time)}), ${clock}`);
  printColumns(
    players.map(({ id, name, bot, connected }) => {
      const seat = autoplay[id];
      const notes = [bot ? "bot" : !connected && "away", seat?.on && "autoplay", seat?.armed && "armed"];
      return [`  ${id}`, name, notes.filter(Boolean).join(", ")];
    }),
  );
  if (!failure) return;
  const place = failure.file ? ` (${failure.file}:${failure.line})` : "";
  print(`${failure.kind} at tick ${failure.tick} in ${failure.system}${place}: ${failure.message}`);
}

async function steer(platform: Platform, control: Control | undefined, options: Options): Promise<void> {
  const { game, room } = await findRoom(platform, options);
  const path = route`/games/${game}/rooms/${room}`;
  const json =
    control?.action === "tune"
      ? { ...control, value: await readTunable(platform, path, control.name, String(control.value)) }
      : control;
  const status = await (json
    ? platform.json<RoomStatus>("POST", `${path}/control`, { json, once: true })
    : platform.json<RoomStatus>("GET", path));
  if (options.json) printJson(status);
  else printStatus(`${game}/${room}`, status);
}

export function register(program: Command): void {
  const usages = Object.entries(ARGUMENTS).map(([action, words]) => `  ${[action, ...words].join(" ")}`);
  const command = program
    .command("room")
    .description("Show or steer a live room")
    .addArgument(new Argument("[action]", "what to do").choices(Object.keys(ARGUMENTS)).default("status"))
    .argument("[values...]", "what the action takes")
    .option("--game <slug>", "the room's game", parseName)
    .option("--room <name>", "the room (default: the only live one)", parsedBy(roomNameSchema))
    .addHelpText("after", `\nActions:\n${usages.join("\n")}`);
  withExamples(withJson(withPlatform(command)), "room pause", "room tune maxSpeed 6 --game hopper").action(
    (action: Action, values: string[], options: Options) => {
      const control = controlOf(action, values);
      if (values.length !== ARGUMENTS[action].length || (!control && action !== "status")) {
        command.error(`error: expected "tickreel room ${[action, ...ARGUMENTS[action]].join(" ")}"`);
      }
      return usePlatform(options, (platform) => steer(platform, control, options));
    },
  );
}
