import type { Encoding } from "../../room/abi/frame.ts";
import type { RoomAddress, Visitor } from "../host.ts";

/** Who is connecting, and to which room. */
export interface Arrival {
  address: RoomAddress;
  visitor: Visitor;
  name: string;
  resume?: string | undefined;
  /** The id that the socket's token has proved. */
  player?: string | undefined;
  /** With false, a seat that `player` has connected elsewhere is left alone. */
  displace?: boolean;
  watch?: boolean;
  encoding?: Encoding;
  /** As they were sent. A room that a maker named starts with them. */
  options?: unknown;
}

/** The WebSocket upgrade that the Worker sends a room. It can only be a `fetch`, so the arrival travels in the URL. */
export function upgradeRequest(arrival: Arrival): Request {
  const query = new URLSearchParams({ arrival: JSON.stringify(arrival) });
  return new Request(`https://room/?${query}`, { headers: { Upgrade: "websocket" } });
}

export function arrivalOf(request: Request): Arrival {
  return JSON.parse(new URL(request.url).searchParams.get("arrival") ?? "");
}
