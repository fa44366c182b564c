import { type ErrorCode, messageOf, TickreelError } from "../../room/errors.ts";
import { type PlatformSettings, startPlatform } from "../platform/start.ts";

/* The process that `dev` forks to hold workerd. See runtime.ts. */

export type RuntimeSettings = Omit<PlatformSettings, "loaded" | "onLog">;
export type ToRuntime = { type: "start"; settings: RuntimeSettings } | { type: "loaded" };
export type FromRuntime =
  | { type: "started"; url: string }
  | { type: "failed"; code: ErrorCode; message: string }
  | { type: "printed"; line: string };

function tell(message: FromRuntime): void {
  if (process.connected) process.send?.(message);
}

function nextMessage<Type extends ToRuntime["type"]>(
  type: Type,
): Promise<Extract<ToRuntime, { type: Type }>> {
  return new Promise((resolve) => {
    process.on(
      "message",
      (message: Extract<ToRuntime, { type: Type }>) => message.type === type && resolve(message),
    );
  });
}

// Miniflare kills workerd as this process exits, so nothing outlives `dev`, however that ends.
process.on("disconnect", () => process.exit());
if (!process.connected) process.exit();

const loaded = nextMessage("loaded");
const { settings } = await nextMessage("start");
try {
  const { url } = await startPlatform({
    ...settings,
    loaded,
    onLog: (line) => tell({ type: "printed", line }),
  });
  tell({ type: "started", url });
} catch (error) {
  tell({
    type: "failed",
    code: error instanceof TickreelError ? error.code : "internal",
    message: messageOf(error),
  });
}
