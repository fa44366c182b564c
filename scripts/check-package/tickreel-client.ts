import assert from "node:assert/strict";
import { readdirSync, statSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { PACKAGE_ROOT } from "../../cli/package-root.ts";
import { run } from "./project.ts";

const MAX_BYTES = 1_000_000;

const PLAYS_AND_RECORDS = `
import { connect } from "tickreel-client";
import { field, observe } from "tickreel-client/recorder";
import { fileSink } from "tickreel-client/recorder/node";

const [url, ws] = process.argv.slice(2);
const WebSocket = globalThis.WebSocket ?? (await import(ws)).default;
const room = await connect({ url, game: "my-game", room: "small", name: "Bo", WebSocket });
room.send({ type: "steer", dx: -1 });
await new Promise((resolve) =>
  room.on("update", () => room.world().owned("runner", room.me)[0]?.dx === -1 && resolve()),
);
await room.leave();

const entities = { car: { x: field.number() } };
const recorder = observe({ name: "rally", tickRate: 30, entities, sink: fileSink("rally.tickreel") });
for (let x = 1; x <= 90; x++) recorder.frame([{ def: "car", id: 1, x }]);
await recorder.close();
`;

const typedBy = (game: string): string => `
import { connect } from "tickreel-client";
import { field, memorySink, observe } from "tickreel-client/recorder";
import { fileSink } from "tickreel-client/recorder/node";
import type game from ${JSON.stringify(game)};

const room = await connect<typeof game>({ url: "", game: "my-game" });
const x: number | undefined = room.world().all("runner")[0]?.x;
room.send({ type: "steer", dx: 1 });
// @ts-expect-error Each of these is wrong, unless the types were lost.
room.send({ type: "jump" });
// @ts-expect-error
room.send({ type: "steer", dx: "left" });
// @ts-expect-error
room.world().all("ghost");
// @ts-expect-error
room.status.ended?.reason === "bored";
// @ts-expect-error
const sink: string = fileSink("a");
const entities = { car: { x: field.number() } };
// @ts-expect-error
observe({ name: "rally", tickRate: 30, entities, sink: memorySink() }).frame([{ def: "car", id: 1, x: "1" }]);
`;

/** Checks the size and the types of an installed `tickreel-client`. `game` is a folder that `init` made. */
export function checkContents(project: string, game: string): void {
  const modules = join(project, "node_modules");
  assert.deepEqual(
    readdirSync(modules).filter((name) => !name.startsWith(".")),
    ["tickreel-client"],
  );
  const bytes = readdirSync(modules, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .reduce((sum, entry) => sum + statSync(join(entry.parentPath, entry.name)).size, 0);
  console.log(`  tickreel-client takes ${bytes} bytes`);
  assert(bytes < MAX_BYTES, `tickreel-client must stay under ${MAX_BYTES} bytes`);

  writeFileSync(join(project, "typed.ts"), typedBy(relative(project, join(game, "game.ts"))));
  for (const module of ["preserve", "nodenext"]) {
    // Without `skipLibCheck`, so that a declaration which the package lacks is an error and not an `any`.
    const options = { target: "es2023", module, types: [], strict: true, noEmit: true };
    const compilerOptions = { ...options, allowImportingTsExtensions: true };
    writeFileSync(join(project, "tsconfig.json"), JSON.stringify({ compilerOptions }));
    run(project, join(PACKAGE_ROOT, "node_modules", ".bin", "tsc"));
  }
}

/** Plays the starter game at `url` through an installed `tickreel-client`, and records. Gives the recording's path. */
export function playAndRecord(project: string, url: string): string {
  writeFileSync(join(project, "play.js"), PLAYS_AND_RECORDS);
  run(project, process.execPath, "play.js", url, import.meta.resolve("ws"));
  return join(project, "rally.tickreel");
}
