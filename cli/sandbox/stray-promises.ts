import { warn } from "../terminal/output.ts";

/** The file that a build's code has in stacks. */
export const BUILD_SCRIPT = "tickreel-build.js";

/** A game's promise that rejects with nobody waiting would end the process, `dev` and its rooms included. */
export function surviveStrayPromises(): void {
  let last: string | undefined;
  process.on("unhandledRejection", (reason) => {
    if (!(reason instanceof Error && reason.stack?.includes(BUILD_SCRIPT))) throw reason;
    if (reason.message === last) return;
    last = reason.message;
    warn(
      `warning: a game's code must not be async, but a promise failed outside any tick: ${reason.message}`,
    );
  });
}
