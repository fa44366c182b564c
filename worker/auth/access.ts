import type { Context, MiddlewareHandler } from "hono";
import { TickreelError } from "../../room/errors.ts";
import type { SessionFilters, SessionItem, SessionPage } from "../../room/protocol/session.ts";
import { isRoomCode } from "../../room/room-codes.ts";
import { accessOf, type Env } from "../env.ts";
import { listSessions } from "../store/listing.ts";
import { findSession, isLive, type Session } from "../store/sessions.ts";
import { type Caller, identify } from "./tokens.ts";

export type RequestContext = Context<{ Bindings: Env }>;
type Middleware = MiddlewareHandler<{ Bindings: Env }>;

function tokenOf(c: RequestContext): string | undefined {
  return /^Bearer +(.+)$/i.exec(c.req.header("Authorization") ?? "")?.[1] ?? c.req.query("link");
}

export function callerOf(c: RequestContext): Caller {
  const caller = identify(c.env.TICKREEL_TOKEN, tokenOf(c));
  // Addresses end up in logs and histories, so the one secret does not work from there.
  return caller.role === "link-holder" || c.req.header("Authorization") ? caller : { role: "anyone" };
}

/** Why this caller may not do `what`. */
export function refusal(c: RequestContext, what: string): TickreelError {
  const caller = callerOf(c);
  const needs = `${what} needs the owner's token`;
  if (!c.env.TICKREEL_TOKEN) {
    return new TickreelError(
      "unauthorized",
      `${needs}, and this platform has none; set its TICKREEL_TOKEN secret`,
    );
  }
  if (caller.role === "ingester") {
    return new TickreelError("forbidden", `${needs}; this one may only send segments of ${caller.game}`);
  }
  if (caller.role === "link-holder") {
    return caller.expiresAt <= Date.now()
      ? new TickreelError("unauthorized", "this link has expired; ask the owner for a new one")
      : new TickreelError("forbidden", `${needs}; this link may only read session ${caller.session}`);
  }
  const advice = tokenOf(c)
    ? "the one sent is not this platform's"
    : "send it as `Authorization: Bearer <token>`";
  return new TickreelError("unauthorized", `${needs}; ${advice}`);
}

/** Lets a request pass if it may read what is stored, or change it. */
export function allow(need: "read" | "change"): Middleware {
  return (c, next) => {
    const isOpen = need === "read" && accessOf(c.env) !== "deployed";
    if (!isOpen && callerOf(c).role !== "owner") throw refusal(c, need === "read" ? "reading" : "a change");
    return next();
  };
}

/** The secret to sign with, for the owner alone. */
export function secretOf(c: RequestContext): string {
  if (!c.env.TICKREEL_TOKEN || callerOf(c).role !== "owner") throw refusal(c, "signing");
  return c.env.TICKREEL_TOKEN;
}

function holdsLinkTo(caller: Caller, id: string): boolean {
  return caller.role === "link-holder" && caller.session === id && caller.expiresAt > Date.now();
}

/** Throws unless the caller may read this session. A live one shows what the game hides from its players. */
export function authoriseSession(c: RequestContext, session: Session): void {
  const caller = callerOf(c);
  const access = accessOf(c.env);
  if (caller.role === "owner" || holdsLinkTo(caller, session.id) || access === "local") return;
  if (access === "deployed") throw refusal(c, "reading");
  if (isLive(session)) throw refusal(c, "reading a live session");
}

/** The session that a route's `:id` names, if the caller may read it. A stranger does not learn whether it exists. */
export async function readableSession(c: RequestContext): Promise<Session> {
  const id = c.req.param("id") ?? "";
  const caller = callerOf(c);
  if (accessOf(c.env) === "deployed" && caller.role !== "owner" && !holdsLinkTo(caller, id))
    throw refusal(c, "reading");
  const session = await findSession(c.env, id, c.req.query("game"));
  authoriseSession(c, session);
  return session;
}

/** Whether the caller may read only because the platform is open to its LAN, as its players are. */
export function isLanPlayer(c: RequestContext): boolean {
  return accessOf(c.env) === "lan" && callerOf(c).role !== "owner";
}

/** A session's room as this caller may know it. A code would let a link's holder or a LAN's player into the room. */
export function readableRoom(c: RequestContext, room: string): string {
  const mayEnter = callerOf(c).role === "owner" || accessOf(c.env) === "local";
  return mayEnter || !isRoomCode(room) ? room : "private";
}

/** A session's item for this caller. A live one's flags may tell players what the game hides. */
export function readableItem(c: RequestContext, item: SessionItem): SessionItem {
  return { ...item, room: readableRoom(c, item.room), flags: item.live && isLanPlayer(c) ? [] : item.flags };
}

/** A page of the list, for a caller who may read. */
export async function readableSessions(c: RequestContext, filters: SessionFilters): Promise<SessionPage> {
  const page = await listSessions(c.env, filters);
  return { ...page, sessions: page.sessions.map((item) => readableItem(c, item)) };
}
