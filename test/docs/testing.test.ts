import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { PACKAGE_ROOT } from "../../cli/package-root.ts";
import { copyGame, runVitest } from "../support/game-copy.ts";
import { samplesOf } from "../support/manual.ts";

test("the samples of the testing page pass, and every TypeScript sample has its types", () => {
  const cwd = dirname(copyGame("market"));
  const samples = samplesOf("docs/testing.md", "ts").map((code) => code.replace(/^import .*\n/gm, ""));
  const imports = [
    'import { fileSink, openReplay, simulate } from "tickreel/testing";',
    'import { expect, test } from "vitest";',
    'import type game from "./market/game.ts";',
  ];
  const wrong =
    '// @ts-expect-error\nexport const wrong = async () => (await simulate<typeof game>("")).input("a", { type: "fly" });';
  writeFileSync(join(cwd, "page.test.ts"), [...imports, ...samples, wrong].join("\n"));
  expect(runVitest(cwd)).toMatchObject({ status: 0, stdout: expect.stringContaining("3 passed") });

  writeFileSync(join(cwd, "game.ts"), samplesOf("docs/writing-a-game.md", "ts")[0]);
  writeFileSync(join(cwd, "view.ts"), samplesOf("docs/views.md", "ts")[0]);
  const compilerOptions = { typeRoots: [join(PACKAGE_ROOT, "node_modules", "@types")] };
  const config = {
    extends: join(PACKAGE_ROOT, "tsconfig.json"),
    compilerOptions,
    include: ["page.test.ts", "game.ts", "view.ts"],
    exclude: [],
  };
  writeFileSync(join(cwd, "tsconfig.json"), JSON.stringify(config));
  const tsc = spawnSync(join(PACKAGE_ROOT, "node_modules", ".bin", "tsc"), { cwd, encoding: "utf8" });
  expect(tsc).toMatchObject({ status: 0, stdout: "" });
});
