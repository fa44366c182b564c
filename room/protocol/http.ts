import { type ErrorCode, messageOf, TickreelError } from "../errors.ts";
import { toPlainJson } from "../exact-json.ts";
import { isErrorAnswer } from "./error.ts";

/* The HTTP client of a platform, shared by the pages, the CLI, the recorder and `tickreel/client`. */

/** Where a platform answers, and the token to send it. */
export interface Endpoint {
  url: string;
  token?: string;
}

export type Method = "GET" | "HEAD" | "POST" | "PUT" | "DELETE";

/** A query string's parameters. Those that are undefined or null are left out. */
export type Query = Record<string, string | number | boolean | null | undefined>;

export interface RequestOptions {
  query?: Query;
  /** Sent as JSON, with NaN, the infinities and bigints as strings. */
  json?: unknown;
  body?: Uint8Array<ArrayBuffer> | ArrayBuffer | string;
  headers?: Record<string, string>;
  signal?: AbortSignal;
  /** Never retry it: it would do something more if it arrived twice, as a step would. */
  once?: boolean;
}

/** An answer that was not a success. */
export class HttpError extends TickreelError {
  readonly status: number;

  constructor(code: ErrorCode, message: string, status: number) {
    super(code, message);
    this.status = status;
  }
}

/** A route's path, with each value escaped: route`/sessions/${id}/keep`. */
export function route(parts: TemplateStringsArray, ...values: (string | number)[]): string {
  // A URL would resolve these away, even escaped, and name another route.
  const dots = values.find((value) => /^\.{0,2}$/.test(String(value)));
  if (dots !== undefined) throw new TickreelError("invalid-request", `"${dots}" is not a name`);
  return String.raw(parts, ...values.map(encodeURIComponent));
}

/** The address of a route on the platform at `base`. */
export function urlOf(base: string, path: string, query: Query = {}): URL {
  const url = new URL(path, base);
  for (const [name, value] of Object.entries(query)) {
    if (value !== undefined && value !== null) url.searchParams.set(name, String(value));
  }
  return url;
}

/** Whether an address leads to the computer that opens it, and so is of no use to anyone else. */
export function isOnThisComputer(url: string): boolean {
  return /^(127\.0\.0\.1|\[::1\]|(.*\.)?localhost)$/.test(new URL(url).hostname);
}

/** Whether Node's `fetch` failed because the server closed the socket. */
export function isHangUp(error: unknown): boolean {
  const { code } = Object(error instanceof TypeError && error.cause);
  return code === "UND_ERR_SOCKET" || code === "ECONNRESET";
}

function notAPlatform({ url, status }: Response): HttpError {
  const message = `${url} answered ${status}, but not as Tickreel does; check the address`;
  return new HttpError("unavailable", message, status);
}

async function errorOf(response: Response): Promise<HttpError> {
  const json: unknown = await response.json().catch(() => null);
  if (!isErrorAnswer(json)) return notAPlatform(response);
  return new HttpError(json.error.code, json.error.message, response.status);
}

/** The `Authorization` header. `fetch` would report a character that no header can hold as a network failure. */
function bearer(token: string): string {
  const [stray] = /[^\t\x20-\x7e\xa0-\xff]/u.exec(token.trim()) ?? [];
  if (stray) throw new TickreelError("unauthorized", `no token has the character ${JSON.stringify(stray)}`);
  return `Bearer ${token.trim()}`;
}

/** Sends a request, and gives its successful response. A refusal is thrown as the error that it names. */
export async function sendRequest(
  { url, token }: Endpoint,
  method: Method,
  path: string,
  { query, json, body, headers: given, signal, once }: RequestOptions = {},
): Promise<Response> {
  const headers = new Headers(given);
  if (token) headers.set("Authorization", bearer(token));
  if (json !== undefined) headers.set("Content-Type", "application/json");
  const target = urlOf(url, path, query);
  const content = json === undefined ? body : JSON.stringify(toPlainJson(json));
  const send = (): Promise<Response> => fetch(target, { method, headers, signal, body: content });
  const response = await send()
    // The server closes a kept-alive socket after 5 s, which either side may be too busy to notice in time.
    .catch((error) => (!once && isHangUp(error) ? send() : Promise.reject(error)))
    .catch((cause) => {
      const reason = messageOf((cause instanceof Error && cause.cause) || cause);
      const message = `no platform answers at ${target.origin}: it is not running, or cannot be reached (${reason})`;
      throw new TickreelError("unavailable", message, { cause });
    });
  if (!response.ok) throw await errorOf(response);
  return response;
}

/** A response's JSON. `T` is the route's type, from this folder. */
export async function readJson<T = unknown>(response: Response): Promise<T> {
  if (!response.headers.get("Content-Type")?.includes("json")) throw notAPlatform(response);
  // The platform is trusted to answer in its routes' shapes.
  return (await response.json()) as T;
}

/** The folder of the web app that holds DuckDB for the viewer. */
export const DUCKDB_FOLDER = "/app/duckdb";
