import { messageOf, TickreelError } from "../../room/errors.ts";
import { toPlainJson } from "../../room/exact-json.ts";
import { errorAnswerSchema } from "../../room/protocol/error.ts";
import { type Build, decodeBuild } from "../../room/sandbox/build.ts";

/** Where a platform answers, and the token to show it. */
export interface Address {
  url: string;
  token?: string;
}

/** Finds a platform for each request, since the local one may start and stop under a long command. */
export interface Locator {
  /** The address holds until `release` is called. */
  borrow(): Promise<Address & { release?(): void }>;
  close?(): Promise<void>;
}

export interface RequestOptions {
  /** Parameters that are undefined are left out. */
  query?: Record<string, string | number | boolean | undefined>;
  /** Sent as JSON, with NaN and its kin spelled as answers spell them. */
  json?: unknown;
  body?: Uint8Array<ArrayBuffer> | string;
  headers?: Record<string, string>;
  signal?: AbortSignal;
  /** For a request that would do something more if it arrived twice, such as a step. */
  once?: boolean;
}

type Method = "GET" | "HEAD" | "POST" | "PUT" | "DELETE";

/** A route's path, with each value escaped: route`/sessions/${id}/keep`. */
export function route(parts: TemplateStringsArray, ...values: (string | number)[]): string {
  // A URL would resolve these away, even escaped, and name another route.
  const dots = values.find((value) => /^\.{0,2}$/.test(String(value)));
  if (dots !== undefined) throw new TickreelError("invalid-request", `"${dots}" is not a name`);
  return String.raw(parts, ...values.map(encodeURIComponent));
}

function notAPlatform({ url, status }: Response): TickreelError {
  const message = `${url} answered ${status}, but not as Tickreel does; check the address`;
  return new TickreelError("unavailable", message);
}

async function refusalOf(response: Response): Promise<TickreelError> {
  const refusal = errorAnswerSchema.safeParse(await response.json().catch(() => null)).data?.error;
  if (!refusal) return notAPlatform(response);
  const advice = refusal.code === "unauthorized" ? " (commands read the token from TICKREEL_TOKEN)" : "";
  return new TickreelError(refusal.code, refusal.message + advice);
}

function isHangUp(error: unknown): boolean {
  const { code } = Object(error instanceof TypeError && error.cause);
  return code === "UND_ERR_SOCKET" || code === "ECONNRESET";
}

async function send(
  { url, token }: Address,
  method: Method,
  path: string,
  options: RequestOptions,
): Promise<Response> {
  const { query = {}, json, body, signal, once } = options;
  const target = new URL(path, url);
  for (const [name, value] of Object.entries(query)) {
    if (value !== undefined) target.searchParams.set(name, String(value));
  }
  const headers = new Headers(options.headers);
  if (token) headers.set("Authorization", `Bearer ${token}`);
  if (json !== undefined) headers.set("Content-Type", "application/json");
  const init = {
    method,
    headers,
    signal,
    body: json === undefined ? body : JSON.stringify(toPlainJson(json)),
  };
  try {
    return await fetch(target, init).catch((error) => {
      // The server closes a kept-alive socket after 5 s, which either side may be too busy to notice in time.
      if (!once && isHangUp(error)) return fetch(target, init);
      throw error;
    });
  } catch (cause) {
    const reason = messageOf((cause instanceof Error && cause.cause) || cause);
    throw new TickreelError("unavailable", `no platform answers at ${url}: ${reason}`, { cause });
  }
}

/** A platform's HTTP API. Whatever the platform refuses is thrown as the `TickreelError` that it names. */
export class Platform {
  readonly #locator: Locator;

  constructor(where: Address | Locator) {
    this.#locator = "borrow" in where ? where : { borrow: async () => where };
  }

  /** Hands a successful response to `read`, which must be done with its body when it returns. */
  async request<T>(
    method: Method,
    path: string,
    options: RequestOptions,
    read: (response: Response) => Promise<T>,
  ): Promise<T> {
    const address = await this.#locator.borrow();
    try {
      const response = await send(address, method, path, options);
      if (!response.ok) throw await refusalOf(response);
      return await read(response);
    } catch (cause) {
      if (!isHangUp(cause)) throw cause;
      throw new TickreelError(
        "unavailable",
        `${address.url} hung up in the middle of its answer; try again`,
        { cause },
      );
    } finally {
      address.release?.();
    }
  }

  /** A route's JSON answer. `T` is the route's type from `room/api/`. */
  json<T = unknown>(method: Method, path: string, options: RequestOptions = {}): Promise<T> {
    return this.request(method, path, options, async (response) => {
      if (!response.headers.get("Content-Type")?.includes("json")) throw notAPlatform(response);
      return response.json();
    });
  }

  bytes(path: string, options: RequestOptions = {}): Promise<Uint8Array<ArrayBuffer>> {
    return this.request(
      "GET",
      path,
      options,
      async (response) => new Uint8Array(await response.arrayBuffer()),
    );
  }

  async build(hash: string): Promise<Build> {
    return decodeBuild(await this.bytes(route`/builds/${hash}`));
  }

  async storeBuild({ info, bytes }: Build): Promise<void> {
    await this.json("PUT", route`/builds/${info.hash}`, { body: bytes });
  }

  /** Stores a build, and makes it the one that the game's new sessions run. */
  async publish(build: Build, game = build.info.description.name): Promise<void> {
    await this.storeBuild(build);
    await this.json("PUT", route`/games/${game}`, { json: { build: build.info.hash } });
  }

  /** Stops the local runtime, if this client had to start it. */
  async close(): Promise<void> {
    await this.#locator.close?.();
  }
}
