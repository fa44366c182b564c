import { join } from "node:path";
import { expect, test } from "vitest";
import { buildGame } from "../../../../cli/bundler/build-game.ts";
import { loadInNode } from "../../../../cli/sandbox/node.ts";
import { buildProbe, folderWith, gameSource } from "../../../support/game-folder.ts";

const ONE_TICK = { toTick: 1, cues: [] };

test("a fault deep in a dependency is placed at the author's call, wherever the host puts the code", async () => {
  const build = await buildProbe("score();", 'import { score } from "./my rules/100% é.ts";', {
    "my rules/100% é.ts":
      '\uFEFFimport dive from "deep";\r\ntype Unused = 1;\r\n\r\nexport function score() {\r\n  dive(20);\r\n}',
    "node_modules/deep/index.js":
      'module.exports = function dive(depth) { if (depth) dive(depth - 1); else throw new Error("bottom"); };',
  });
  const moved = new Function(`\n\n\nconst padding = 1; return ${build.code}`)()({});
  for (const game of [loadInNode(build), moved]) {
    expect(game.create(1).run(ONE_TICK).failures).toMatchObject([
      { message: "bottom", file: "my rules/100% é.ts", line: 5 },
    ]);
  }
});

test("lines that the bundle joins are told apart, inside a guarded loop too", async () => {
  const build = await buildProbe("for (const item of [{}]) Math.max(\n1,\nitem.missing.part,\n2,\n3,\n4);");
  expect(loadInNode(build).create(1).run(ONE_TICK).failures).toMatchObject([{ file: "game.ts", line: 6 }]);
});

test("a throw with no stack is placed at its system, with or without a strict tsconfig.json", async () => {
  for (const files of [{}, { "tsconfig.json": '{ "compilerOptions": { "strict": true } }' }]) {
    const build = await buildProbe('throw "oops";', "", files);
    expect(loadInNode(build).create(1).run(ONE_TICK).failures).toMatchObject([{ file: "game.ts", line: 3 }]);
  }
});

test("a traced write names its line, in a file outside the folder too", async () => {
  const root = folderWith({
    "game/game.ts": gameSource("mark(world);", 'import { mark } from "../shared.ts";'),
    "shared.ts": "export function mark(world) {\n  world.globals.out = 2;\n}",
  });
  const { stages } = loadInNode(await buildGame(join(root, "game")))
    .create(1)
    .trace([]);
  expect(stages.flatMap(({ changes }) => changes)).toMatchObject([
    { after: 2, file: "../shared.ts", line: 2 },
  ]);
});
