import { fork } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { TickreelError } from "../../room/errors.ts";
import { PACKAGE_ROOT } from "../package-root.ts";
import { warn } from "../terminal/output.ts";
import type { FromRuntime, RuntimeSettings, ToRuntime } from "./runtime-process.ts";

export interface Runtime {
  url: string;
  /** Lets `/health` answer. */
  markLoaded(): void;
  kill(): Promise<void>;
}

/**
 * Starts the platform in a process of its own, which exits when it loses `dev`, however that ends. It has its own
 * group, so that a SIGINT from a terminal or a script reaches only `dev`, which then has time to end the live sessions.
 */
export async function forkRuntime(settings: RuntimeSettings): Promise<Runtime> {
  const child = fork(join(PACKAGE_ROOT, "dist", "node", "dev-runtime.js"), {
    detached: process.platform !== "win32",
    stdio: ["ignore", "ignore", "inherit", "ipc"],
  });
  const exited = once(child, "exit");
  // A runtime that has gone is the watchdog's to notice.
  const tell = (message: ToRuntime): boolean => child.send(message, () => {});
  async function kill(): Promise<void> {
    child.kill();
    await exited;
  }
  const started = new Promise<string>((resolve, reject) => {
    child.on("message", (message: FromRuntime) => {
      if (message.type === "started") resolve(message.url);
      else if (message.type === "failed") reject(new TickreelError(message.code, message.message));
      else warn(...message.line.split("\n"));
    });
    exited.then(
      () => reject(new TickreelError("unavailable", "the local runtime exited as it started")),
      reject,
    );
  });
  tell({ type: "start", settings });
  try {
    return { url: await started, markLoaded: () => tell({ type: "loaded" }), kill };
  } catch (error) {
    await kill();
    throw error;
  }
}
