import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PACKAGE_ROOT } from "../../cli/package-root.ts";
import { readSegments } from "../../room/recording/stream.ts";
import { verify } from "../../room/replay/verify.ts";
import { scratchFolder } from "../support/cli.ts";
import { openObserved } from "../support/observed.ts";

const ENDINGS = [
  ["an uncaught error", 'throw new Error("boom")', 1],
  ["a rejection", 'Promise.reject(new Error("boom"))', 1],
  ["process.exit", "process.exit(0)", 0],
];

test.each(ENDINGS)("a process that ends by %s keeps every frame and entry", async (_name, ending, status) => {
  const folder = scratchFolder();
  const script = `
    import { field, observe } from "tickreel/recorder";
    import { fileSink } from "tickreel/recorder/node";
    const game = { name: "drop", tickRate: 10, entities: { ball: { y: field.int() } } };
    const whole = observe({ ...game, sink: fileSink(process.argv[1] + "/whole.tickreel") });
    const last = observe({ ...game, keepSeconds: 4, sink: fileSink(process.argv[1] + "/last.tickreel") });
    for (let y = 1; y <= 273; y++) {
      for (const recorder of [whole, last]) recorder.frame([{ def: "ball", id: 1, y }]);
      whole.log("fell", { y });
      // Some segments are written, one is being written, and the rest wait.
      if (y < 160) await new Promise(setImmediate);
    }
    ${ending};`;
  const args = ["--input-type=module", "--eval", script, folder];
  expect(spawnSync(process.execPath, args, { cwd: PACKAGE_ROOT }).status).toBe(status);

  const open = (name) => openObserved(readFileSync(join(folder, name)));
  const whole = await open("whole.tickreel");
  expect(await verify(whole)).toMatchObject({ ok: true, message: expect.stringContaining("Ticks 0 to 273") });
  const kinds = [];
  for await (const { log } of readSegments(whole.stream)) kinds.push(...log.map(({ kind }) => kind));
  expect(kinds).toEqual([...Array(273).fill("fell"), ...(status ? ["save"] : [])]);
  if (status)
    expect((await open("last.tickreel")).stream.index.at(-1)).toMatchObject({ endTick: 273, final: true });
  else expect(() => open("last.tickreel")).toThrow("ENOENT");
});
