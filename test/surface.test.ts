import { readFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { TOOLS } from "../analysis/mcp/server.ts";
import { PACKAGE_ROOT } from "../cli/package-root.ts";
import manifest from "../package.json" with { type: "json" };
import { CLOSE_CODES, clientMessageSchema } from "../room/protocol/socket.ts";
import tsconfig from "../tsconfig.json" with { type: "json" };
import { app } from "../worker/app.ts";
import { inertProgram } from "./support/commands.ts";
import { PAGES, readPage } from "./support/manual.ts";

const read = (...path) => readFileSync(join(PACKAGE_ROOT, ...path), "utf8");
const sorted = (names) => [...new Set(names)].sort();
const matches = (text, pattern) => Array.from(text.matchAll(pattern), ([, found]) => found);

const withParts = (name, parts) => [name, ...parts.map((part) => `${name} ${part}`)];

/** Types leave no trace in a module, so they are read from its source. */
async function exportsOf(name, [path]) {
  const values = Object.keys(await import(join(PACKAGE_ROOT, path)));
  const source = read(path);
  const types = [
    ...matches(source, /\btype (\w+)/g),
    ...matches(source, /^export type \{(.*?)\}/gms).flatMap((list) => list.match(/\w+/g)),
  ];
  return [...sorted(values), ...sorted(types).map((type) => `type ${type}`)].map((it) => `${name}: ${it}`);
}

/** The room's messages are only types, so they too are read from the source. */
function socketMessages() {
  const source = read("room/protocol/socket.ts").replace(/\/\*.*?\*\//gs, "");
  const fieldsOf = (name, text = source) =>
    matches(text.match(RegExp(`interface ${name} \\{(.*?)^\\}`, "ms"))[1], /^ {2}(\w+)\??:/gm);
  const inline = matches(source.match(/type ServerMessage =(.*?);\n\n/s)[1], /\| \{(.*?)\}/gs);
  const fromRoom = [
    ["welcome", fieldsOf("Welcome")],
    ["status", fieldsOf("RoomStatus")],
    ["state", fieldsOf("Frame", read("room/abi/frame.ts"))],
    ...inline.map((body) => [body.match(/type: "(.*?)"/)[1], matches(body, /(\w+)\??:/g)]),
  ];
  const fromClient = clientMessageSchema.options.map(({ shape }) => [shape.type.value, Object.keys(shape)]);
  const lines = (side, messages) =>
    messages.flatMap(([type, fields]) =>
      withParts(
        `${side}: ${type}`,
        fields.filter((field) => field !== "type"),
      ),
    );
  return [
    ...lines("client sends", fromClient),
    ...lines("room sends", fromRoom),
    ...Object.values(CLOSE_CODES).map((code) => `room closes: ${code}`),
  ];
}

const errorCodes = matches(read("room/errors.ts"), /^ {2}\| "(.*)"/gm);

// A line may be added on purpose, with `npx vitest run test/surface.test.ts -u`. None may go or change.
test("the exports, flags, routes, messages, tools and error codes are those that were promised", async () => {
  const entries = Object.entries(tsconfig.compilerOptions.paths);
  const exported = await Promise.all(entries.map((entry) => exportsOf(...entry)));
  const commands = (await inertProgram()).commands.flatMap((command) => [
    `tickreel ${command.name()} ${command.usage().replace("[options]", "").trim()}`.trim(),
    ...sorted(command.options.map(({ flags }) => `tickreel ${command.name()} ${flags}`)),
  ]);
  const routes = app.routes.filter(({ method }) => method !== "ALL").map((it) => `${it.path} ${it.method}`);
  const tools = TOOLS.flatMap(({ name, input }) => withParts(`mcp: ${name}`, Object.keys(input.shape)));
  const sections = [exported.flat(), commands, ...[routes, socketMessages(), tools, errorCodes].map(sorted)];
  await expect(sections.map((lines) => `${lines.join("\n")}\n`).join("\n")).toMatchFileSnapshot(
    "fixtures/surface.txt",
  );
  expect(Object.keys(manifest.exports)).toEqual([
    ...entries.map(([name]) => name.replace("tickreel", ".")),
    "./package.json",
  ]);
});

test("every error code is in the manual", () => {
  const manual = PAGES.map(readPage).join();
  expect(errorCodes.filter((code) => !manual.includes(`\`${code}\``))).toEqual([]);
});

test("the built recorder bundles for a page, without zod's locales", async () => {
  const { metafile } = await build({
    entryPoints: [join(PACKAGE_ROOT, manifest.exports["./recorder"].default)],
    bundle: true,
    format: "esm",
    platform: "browser",
    metafile: true,
    write: false,
  });
  const bundled = Object.keys(Object.values(metafile.outputs)[0].inputs);
  expect(bundled.flatMap((path) => /zod\/v4\/locales\/(.*)/.exec(path)?.[1] ?? [])).toEqual(["en.js"]);
});
