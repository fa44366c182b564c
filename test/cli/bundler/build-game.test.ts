import { execFileSync } from "node:child_process";
import { cpSync, realpathSync, symlinkSync, truncateSync } from "node:fs";
import { join, resolve } from "node:path";
import { describe, expect, test } from "vitest";
import { buildGame } from "../../../cli/bundler/build-game.ts";
import { loadInNode } from "../../../cli/sandbox/node.ts";
import { scratchFolder } from "../../support/cli.ts";
import { buildProbe, COUNTER_WASM, folderWith, gameSource } from "../../support/game-folder.ts";

function outAfter(simulation, toTick) {
  expect(simulation.run({ toTick, cues: [] }).failures).toEqual([]);
  return simulation.snapshot().globals.out;
}

function refusal(code, ...parts) {
  return { code, message: expect.toSatisfy((message) => parts.every((part) => message.includes(part))) };
}

describe("a build", () => {
  test("has the same hash from any folder, and another once the source changes", async () => {
    const source = gameSource("world.globals.out = two;", 'import two from "two";');
    const dependency = { "node_modules/two/index.js": "module.exports = 2;" };
    const near = await buildGame(folderWith({ "game.ts": source, ...dependency }));
    const root = folderWith({
      "a b/c/game.ts": source,
      "tsconfig.json": '{ "compilerOptions": { "strict": true } }',
      ...dependency,
    });
    expect((await buildGame(join(root, "a b/c"))).info.hash).toBe(near.info.hash);
    folderWith({ "node_modules/two/index.js": "module.exports = 3;" }, root);
    expect((await buildGame(join(root, "a b/c"))).info.hash).not.toBe(near.info.hash);
  });

  test("has the same code inside the checkout and outside it", async () => {
    const copy = scratchFolder();
    cpSync("games/kickoff", copy, { recursive: true });
    symlinkSync(resolve("node_modules"), join(copy, "node_modules"));
    const [inside, outside] = [await buildGame("games/kickoff"), await buildGame(copy)];
    expect(outside.code === inside.code && outside.view === inside.view).toBe(true);
    expect(inside.code).not.toContain("node_modules");
  });

  test("gives each simulation its own module scope and wasm instances", async () => {
    const preamble = `import compiled, { next } from "./counter.wasm"; let count = 0;
      const mine = new WebAssembly.Instance(compiled).exports;`;
    const build = await buildProbe("world.globals.out = [++count, next(), mine.next()];", preamble, {
      "counter.wasm": COUNTER_WASM,
    });
    const game = loadInNode(build);
    const [first, second] = [game.create(1), game.create(1)];
    expect([outAfter(first, 3), outAfter(second, 1), outAfter(first, 4)]).toEqual([
      [3, 3, 3],
      [1, 1, 1],
      [4, 4, 4],
    ]);
  });

  test("runs dependencies in strict mode, with the pinned Math", async () => {
    const build = await buildProbe(
      "world.globals.out = [old(), Math.pow(1.1, 7.3)];",
      'import old from "old";',
      {
        "node_modules/old/index.js":
          "module.exports = () => (function () { return this; })() ?? (Math.pow === globalThis.Math.pow && 1.1 ** 7.3);",
      },
    );
    const [inDependency, inGame] = outAfter(loadInNode(build).create(1), 1);
    expect(inDependency).toBe(inGame);
  });

  test("is made from game.js, and from the folder's own copy of tickreel where it has one", async () => {
    const { info } = await buildGame(
      folderWith({
        "game.js":
          'import { defineGame } from "tickreel"; export default defineGame({ tickRate: 1, entities: {} });',
        "node_modules/tickreel/index.js":
          'export const defineGame = (game) => ({ ...game, name: "installed" });',
      }),
    );
    expect(info.description.name).toBe("installed");
  });

  test("is stamped with the commit, and is dirty only when it may differ from that commit", async () => {
    const folder = folderWith({ "game.ts": gameSource() });
    const git = (...args) =>
      execFileSync("git", ["-c", "user.name=test", "-c", "user.email=test@example.com", ...args], {
        cwd: folder,
        encoding: "utf8",
      }).trim();
    const stamp = async (files = {}) => (await buildGame(folderWith(files, folder))).info.git;
    expect(await stamp()).toBeNull();
    git("init", "-q");
    git("add", ".");
    git("commit", "-qm", "first");
    const commit = git("rev-parse", "HEAD");
    expect(await stamp({ "bug.tickreel": "" })).toEqual({ commit, dirty: false });
    expect(await stamp({ "assets/new.txt": "" })).toEqual({ commit, dirty: true });
    git("clean", "-fdq");
    expect(await stamp({ "game.ts": gameSource("// changed") })).toEqual({ commit, dirty: true });
  });
});

describe("a view", () => {
  test("is an expression that adds its styles, and holds none of the game", async () => {
    const build = await buildProbe('world.globals.out = "the secret";', "export type Extra = 1;", {
      "tsconfig.json": '{ "compilerOptions": { "verbatimModuleSyntax": true } }',
      "view.ts": `import { defineView } from "tickreel/view"; import { type Extra } from "./game"; import "./look.css";
        export default defineView(() => "drawn");`,
      "look.css": "p { color: red }",
      "assets/sounds/a b.ogg": Uint8Array.of(0, 255),
      "assets/.DS_Store": "",
    });
    const styles = [];
    const document = {
      createElement: () => ({}),
      head: { append: (style) => styles.push(style.textContent.trim()) },
    };
    expect(new Function("document", `return ${build.view}`)(document)()).toBe("drawn");
    expect(styles).toEqual(["p{color:red}"]);
    expect(build.view).not.toContain("the secret");
    expect(build.assets).toEqual({ "sounds/a b.ogg": "AP8=" });
  });

  test.each([
    'import { SIZE } from "./game"; export default () => SIZE;',
    'import game from "./game.ts"; export default () => game.name;',
    'import * as all from "./game.js"; export default () => all.SIZE;',
  ])("may not import a value from the game: %s", async (view) => {
    const building = buildProbe("", "export const SIZE = 4;", { "view.ts": view });
    await expect(building).rejects.toMatchObject(refusal("build-failed", "view.ts:1", "import type"));
  });

  test("may not reach the game through a link either", async () => {
    const folder = folderWith({
      "source/main.ts": gameSource("", "export const SIZE = 4;"),
      "view.ts": 'import { SIZE } from "./game"; export default () => SIZE;',
    });
    symlinkSync("source/main.ts", join(folder, "game.ts"));
    await expect(buildGame(folder)).rejects.toMatchObject(refusal("build-failed", "import type"));
  });
});

describe("what cannot be built", () => {
  test.each([
    [
      "a syntax error",
      { "game.ts": gameSource("const = 1;") },
      "build-failed",
      ["game.ts:4:7", "const = 1;"],
    ],
    [
      "a missing package",
      { "game.ts": gameSource("pad();", 'import pad from "absent";') },
      "build-failed",
      ["game.ts:1", '"absent"', "install it"],
    ],
    [
      "a module of Node's",
      { "game.ts": gameSource("fs();", 'import fs from "node:fs";') },
      "build-failed",
      ["do not run in Node"],
    ],
    [
      "a top-level await",
      { "game.ts": gameSource("", "await 1;") },
      "build-failed",
      ["game.ts:1", "must load at once", "without -compat"],
    ],
    [
      "a dependency that strict mode does not allow",
      { "game.ts": gameSource("", 'import "./old.cjs";'), "old.cjs": "\n\nwith (Math) exports.pi = PI;" },
      "build-failed",
      ["old.cjs:3: 'with' in strict mode"],
    ],
    [
      "a file that is not wasm",
      { "game.ts": 'import "./a.wasm";', "a.wasm": "text" },
      "build-failed",
      ["a.wasm is not WebAssembly"],
    ],
    [
      "a throw in module scope",
      { "game.ts": '\nthrow new Error("early");' },
      "invalid-game",
      ["game.ts:2: early"],
    ],
    [
      "a file in Windows-1252",
      { "game.ts": Buffer.from(gameSource('world.globals.out = "café";'), "latin1") },
      "build-failed",
      ["game.ts is not UTF-8"],
    ],
    [
      "an imported file in UTF-16",
      { "game.ts": 'import "./a/b.json";', "a/b.json": Buffer.from("\ufeff[]", "utf16le") },
      "build-failed",
      ["a/b.json is not UTF-8"],
    ],
    ["an empty file", { "game.ts": "" }, "invalid-game", ["export default defineGame"]],
    [
      "no default export",
      { "game.ts": "export const game = {};" },
      "invalid-game",
      ["export default defineGame"],
    ],
    [
      "a view with no default export",
      { "game.ts": gameSource(), "view.ts": "export const view = 1;" },
      "build-failed",
      ["view.ts", "export default defineView"],
    ],
    ["a folder with no game", { "notes.txt": "" }, "not-found", ["has no game.ts"]],
  ])("%s is named", async (_, files, code, parts) => {
    await expect(buildGame(folderWith(files))).rejects.toMatchObject(refusal(code, ...parts));
  });

  test("a missing folder, or a file in place of one, is named", async () => {
    await expect(buildGame("no such")).rejects.toMatchObject(refusal("not-found", "no folder no such"));
    await expect(buildGame("package.json")).rejects.toMatchObject(refusal("not-found", "is a file"));
  });

  test("an asset past the limit is refused without being read", async () => {
    const folder = folderWith({ "game.ts": gameSource(), "assets/film.mp4": "" });
    truncateSync(join(folder, "assets/film.mp4"), 2 ** 32);
    await expect(buildGame(folder)).rejects.toMatchObject(refusal("too-large", "assets/film.mp4"));
  });

  test("the files that were read are still reported, so that a watcher sees the mend", async () => {
    const folder = realpathSync(folderWith({ "game.ts": 'import "./rules.ts";', "rules.ts": "const = 1;" }));
    const read = [];
    await expect(buildGame(folder, { onRead: (path) => read.push(path) })).rejects.toThrow("rules.ts:1");
    expect(read).toEqual([join(folder, "game.ts"), join(folder, "rules.ts")]);
  });
});
