import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startPlatform } from "../../../cli/platform/start.ts";
import { scratchFolder } from "../../support/cli.ts";

test("what the Worker prints is passed on, but not workerd's own stacks, or its complaint of a closed tab", async () => {
  const main = join(scratchFolder(), "index.js");
  writeFileSync(
    main,
    `export class Room {}
    export class Lobby {}
    export default {
      fetch() {
        console.log("kj::getCaughtExceptionAsKj() = kj/async-io-unix.c++:186: disconnected: ::write(): Broken pipe");
        console.log("stack: /bin/workerd@4f2a1c /bin/workerd@4f2b30");
        console.log("Uncaught exception: too large\\nstack: /bin/workerd@4f2a1c");
        console.log("stack: 3 cards");
        return new Response();
      },
    };`,
  );
  const printed = [];
  const platform = await startPlatform({ state: scratchFolder(), main, onLog: (line) => printed.push(line) });
  onTestFinished(platform.close);
  await fetch(platform.url);
  await expect.poll(() => printed).toEqual(["Uncaught exception: too large", "stack: 3 cards"]);
});
