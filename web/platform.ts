import type { z } from "zod";
import { TickreelError } from "../room/errors.ts";
import { parseAs } from "../room/parse.ts";
import { type Method, type Query, readJson, route, sendRequest } from "../room/protocol/http.ts";
import { ownerToken, readLink } from "./access.ts";
import { withQuery } from "./address.ts";

interface Call {
  method?: Method;
  query?: Query;
  body?: unknown;
  /** In place of the remembered one. */
  token?: string;
}

/** A successful answer from the platform, asked with the owner's token or the page's read link. */
export async function request(
  path: string,
  { method = "GET", query = {}, body, token }: Call = {},
): Promise<Response> {
  const bearer = token ?? readLink.peek() ?? ownerToken.peek();
  const endpoint = { url: location.origin, token: bearer ?? undefined };
  return sendRequest(endpoint, method, withQuery(path, query), { json: body });
}

/** The same, as checked JSON. */
export async function ask<S extends z.ZodType>(schema: S, path: string, call?: Call): Promise<z.output<S>> {
  const response = await request(path, call);
  return parseAs(schema, await readJson(response), "internal", `the answer to ${path}`);
}

export function sessionPath(session: string, rest = ""): string {
  return route`/sessions/${session}` + rest;
}

export function gamePath(game: string, rest = ""): string {
  return route`/games/${game}` + rest;
}

/** Whether the owner's token would have helped. */
export function needsToken(error: unknown): boolean {
  return error instanceof TickreelError && (error.code === "unauthorized" || error.code === "forbidden");
}
