import type { Build } from "../../room/sandbox/build.ts";
import type { PortReply, PortRequest } from "../../room/sandbox/port.ts";

/** The worker's first message: the build to run. The port for its calls is transferred with it. */
export type GameFiles = Pick<Build, "code" | "wasm" | "predictor">;

export interface Call {
  id: number;
  request: PortRequest;
}

export interface Answer {
  id: number;
  reply: PortReply;
}
