import type { z } from "zod";
import { TickreelError } from "../room/errors.ts";
import { parseAs } from "../room/parse.ts";
import { errorAnswerSchema } from "../room/protocol/error.ts";
import { ownerToken, readLink } from "./access.ts";
import { type Query, withQuery } from "./address.ts";

interface Call {
  method?: "POST" | "PUT" | "DELETE";
  query?: Query;
  body?: unknown;
  /** In place of the remembered one. */
  token?: string;
}

/** A successful answer from the platform, asked with the owner's token or the page's read link. */
export async function request(path: string, { method, query, body, token }: Call = {}): Promise<Response> {
  const bearer = token ?? readLink.peek() ?? ownerToken.peek();
  const headers = {
    ...(bearer && { authorization: `Bearer ${bearer}` }),
    ...(body !== undefined && { "content-type": "application/json" }),
  };
  const url = withQuery(path, query ?? {});
  const response = await fetch(url, { method, headers, body: JSON.stringify(body) }).catch((cause) => {
    throw new TickreelError("unavailable", `${location.host} cannot be reached; is Tickreel running?`, {
      cause,
    });
  });
  if (response.ok) return response;
  const { data } = errorAnswerSchema.safeParse(await response.json().catch(() => undefined));
  const { code = "unavailable", message = `${location.host} answered ${response.status}` } =
    data?.error ?? {};
  throw new TickreelError(code, message);
}

/** The same, as checked JSON. */
export async function ask<S extends z.ZodType>(schema: S, path: string, call?: Call): Promise<z.output<S>> {
  const response = await request(path, call);
  return parseAs(schema, await response.json(), "internal", `the answer to ${path}`);
}

export function sessionPath(session: string, rest = ""): string {
  return `/sessions/${encodeURIComponent(session)}${rest}`;
}

export function gamePath(game: string, rest = ""): string {
  return `/games/${encodeURIComponent(game)}${rest}`;
}

/** Whether the owner's token would have helped. */
export function needsToken(error: unknown): boolean {
  return error instanceof TickreelError && (error.code === "unauthorized" || error.code === "forbidden");
}
