import { TickreelError } from "../../room/errors.ts";
import {
  type Endpoint,
  isHangUp,
  type Method,
  type RequestOptions,
  readJson,
  route,
  sendRequest,
} from "../../room/protocol/http.ts";
import { type Build, decodeBuild } from "../../room/sandbox/build.ts";

export { route };

/** Finds a platform for each request, since the local one may start and stop under a long command. */
export interface Locator {
  /** The endpoint is valid until `release` is called. */
  borrow(): Promise<Endpoint & { release?(): void }>;
  close?(): Promise<void>;
}

/** A request's error, with what a user of the CLI can do about it. */
function withAdvice(cause: unknown, { url }: Endpoint): unknown {
  if (isHangUp(cause)) {
    return new TickreelError("unavailable", `${url} hung up in the middle of its answer; try again`, {
      cause,
    });
  }
  if (!(cause instanceof TickreelError && cause.code === "unauthorized")) return cause;
  return new TickreelError(cause.code, `${cause.message} (commands read the token from TICKREEL_TOKEN)`);
}

/** A platform's HTTP API. Whatever the platform refuses is thrown as the `TickreelError` that it names. */
export class Platform {
  readonly #locator: Locator;

  constructor(where: Endpoint | Locator) {
    this.#locator = "borrow" in where ? where : { borrow: async () => where };
  }

  /** Hands a successful response to `read`, which must be done with its body when it returns. */
  async request<T>(
    method: Method,
    path: string,
    options: RequestOptions,
    read: (response: Response) => Promise<T>,
  ): Promise<T> {
    const endpoint = await this.#locator.borrow();
    try {
      return await read(await sendRequest(endpoint, method, path, options));
    } catch (error) {
      throw withAdvice(error, endpoint);
    } finally {
      endpoint.release?.();
    }
  }

  /** A route's JSON answer. `T` is the route's type from `room/protocol/`. */
  json<T = unknown>(method: Method, path: string, options: RequestOptions = {}): Promise<T> {
    return this.request(method, path, options, readJson<T>);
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

  /** Stores a build with its source. `mended` says that the platform's copy was damaged. */
  async storeBuild({ info, bytes, source }: Build): Promise<{ mended?: true }> {
    const answer = await this.json<{ mended?: true }>("PUT", route`/builds/${info.hash}`, { body: bytes });
    if (source) await this.json("PUT", route`/builds/${info.hash}/source`, { body: source.bytes });
    return answer;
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
