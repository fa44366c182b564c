import type { Arrival } from "./live-room.ts";

/** An upgrade can reach an object only through `fetch`, so who is arriving travels in the URL. */
export function upgradeRequest(arrival: Arrival): Request {
  const query = new URLSearchParams({ arrival: JSON.stringify(arrival) });
  return new Request(`https://room/?${query}`, { headers: { Upgrade: "websocket" } });
}

export function arrivalOf(request: Request): Arrival {
  return JSON.parse(new URL(request.url).searchParams.get("arrival") ?? "");
}
