import { convertIPv6ToBinary, distinctRemoteAddr } from "hono/utils/ipaddr";
import type { Visitor } from "../../durable-objects/host.ts";
import { TickreelError } from "../../room/errors.ts";
import { hashText } from "../../room/hash.ts";
import { accessOf } from "../env.ts";
import { callerOf, type RequestContext } from "./access.ts";

/** An IPv6 customer has a whole /64, so that counts as one address. */
function networkOf(ip: string): string {
  const isV6 = distinctRemoteAddr(ip) === "IPv6" && !ip.includes(".");
  return isV6 ? String(convertIPv6ToBinary(ip) >> 64n) : ip;
}

/** Where a request comes from. Cloudflare sets the header, whatever a client sends. */
export function visitorOf(c: RequestContext): Visitor {
  const continent = c.req.raw.cf?.continent;
  return {
    address: hashText(networkOf(c.req.header("CF-Connecting-IP") ?? "")).slice(0, 16),
    continent: typeof continent === "string" ? continent : undefined,
    capped: accessOf(c.env) === "deployed" && callerOf(c).role !== "owner",
  };
}

/** Counts a request against its address's rate limit for that kind, which `wrangler.toml` sets. Throws past it. */
export async function limitRate(
  c: RequestContext,
  kind: "joins" | "sockets" | "leaderboards",
): Promise<void> {
  const { address, capped } = visitorOf(c);
  if (!capped || (await c.env.RATE_LIMIT.limit({ key: `${kind}/${address}` })).success) return;
  throw new TickreelError("too-many", `this address has asked for too many ${kind}; try again in a minute`);
}
